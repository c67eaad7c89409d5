// Package headers checks vkgen's declarations against Vulkan's C headers.
package headers

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

const include = "#include <stddef.h>\n#include <vulkan/vulkan_core.h>\n"

// Check has the C compiler assert every size, offset and value, given by C name.
// It skips the test if the compiler or the headers are missing.
func Check(t *testing.T, types map[string]reflect.Type, constants map[string]uint64) {
	if output, err := compile(include); err != nil {
		t.Skipf("needs a C compiler and libvulkan-dev: %v\n%s", err, output)
	}
	source := include
	assert := func(expression string, want uint64) {
		source += fmt.Sprintf("_Static_assert((unsigned long long)(%s) == %dULL, %[1]q);\n", expression, want)
	}
	for name, goType := range types {
		assert("sizeof("+name+")", uint64(goType.Size()))
		if goType.Kind() != reflect.Struct {
			continue
		}
		for field := range goType.Fields() {
			if field.IsExported() {
				member := strings.ToLower(field.Name[:1]) + field.Name[1:]
				assert(fmt.Sprintf("offsetof(%s, %s)", name, member), uint64(field.Offset))
				assert(fmt.Sprintf("sizeof(((%s*)0)->%s)", name, member), uint64(field.Type.Size()))
			}
		}
	}
	for name, value := range constants {
		assert(name, value)
	}
	if output, err := compile(source); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func compile(source string) ([]byte, error) {
	cc := exec.Command("cc", "-fsyntax-only", "-x", "c", "-")
	cc.Stdin = strings.NewReader(source)
	return cc.CombinedOutput()
}
