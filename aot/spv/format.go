package spv

// Version is that of the description's format. It changes whenever a reader of the last one would go wrong.
const Version = 1

// A Description is the JSON file. docs/spirv.md says how to run one.
type Description struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Device names the kind of device, and Features are what that lets the shaders use, as Vulkan names them.
	Device   string   `json:"device"`
	Features []string `json:"features"`

	Buffers []Buffer `json:"buffers"`
	Params  []Param  `json:"params"`
	Shaders []Shader `json:"shaders"`
	// Values come after their operands.
	Values []Value `json:"values"`
	Steps  []Step  `json:"steps"`
}

// A Ref is a place in a Description's Values.
type Ref int

// A Buffer is memory that shaders bind.
type Buffer struct {
	Name string `json:"name"`
	// Kind is input, output, table or temporary.
	Kind string `json:"kind"`
	Type string `json:"type"`
	// Origin and Dims are the variables that an engine sets for an input or an output.
	Origin *Ref  `json:"origin,omitempty"`
	Dims   []Dim `json:"dims,omitempty"`
	// Region, if an output declares one, is what it usually covers.
	Region []Range `json:"region,omitempty"`
	// File holds a table's bytes.
	File string `json:"file,omitempty"`
}

// A Range is the coordinates from Min to Min + Extent - 1.
type Range struct {
	Min    Ref `json:"min"`
	Extent Ref `json:"extent"`
}

// A Dim is a Range with a stride, which counts elements.
type Dim struct {
	Range
	Stride Ref `json:"stride"`
}

// A Param is a variable that an engine sets. Each element of an array is one.
type Param struct {
	Name     string `json:"name"`
	Element  *int   `json:"element,omitempty"`
	Variable Ref    `json:"variable"`
	Default  string `json:"default"`
}

// A Shader is a compute shader whose entry point is main.
type Shader struct {
	File    string `json:"file"`
	Threads int    `json:"threads"`
	// Bindings are those of descriptor set 0.
	Bindings []Binding `json:"bindings"`
	// Uniforms are the members of binding 0.
	Uniforms []Uniform `json:"uniforms"`
	// PushConstants counts 32-bit integers.
	PushConstants int `json:"push_constants"`
}

// A Binding is a descriptor.
type Binding struct {
	Binding int `json:"binding"`
	// Type is uniform_buffer, storage_buffer or uniform_texel_buffer.
	Type  string `json:"type"`
	Read  bool   `json:"read"`
	Write bool   `json:"write"`
}

// A Uniform is a scalar at an offset in bytes.
type Uniform struct {
	Offset int    `json:"offset"`
	Type   string `json:"type"`
}

// A Value is a constant, a variable, or an operation on earlier values.
type Value struct {
	Op   string `json:"op"`
	Type string `json:"type"`
	Args []Ref  `json:"args,omitempty"`
	// Constant is text, as JSON's numbers hold neither NaN nor every int64.
	Constant string `json:"constant,omitempty"`
}

// A Step has one field that is set.
type Step struct {
	Check    *Check    `json:"check,omitempty"`
	If       *If       `json:"if,omitempty"`
	Loop     *Loop     `json:"loop,omitempty"`
	Allocate *Allocate `json:"allocate,omitempty"`
	Dispatch *Dispatch `json:"dispatch,omitempty"`
	ReadLog  *ReadLog  `json:"read_log,omitempty"`
	// Clear is a buffer to fill with zeros.
	Clear *int `json:"clear,omitempty"`
}

// A Check refuses the run unless its condition holds. Each %d in the message takes one of Args, and %% is a percent sign.
type Check struct {
	Condition Ref    `json:"condition"`
	Message   string `json:"message"`
	Args      []Ref  `json:"args,omitempty"`
}

// An If takes one of two lists of steps.
type If struct {
	Condition Ref    `json:"condition"`
	Then      []Step `json:"then,omitempty"`
	Else      []Step `json:"else,omitempty"`
}

// A Loop takes its steps with a variable at each coordinate of a range, in order.
type Loop struct {
	Variable Ref `json:"variable"`
	Range
	Steps []Step `json:"steps"`
}

// An Allocate gives a temporary buffer memory, which need not be cleared.
type Allocate struct {
	Buffer int `json:"buffer"`
	Bytes  Ref `json:"bytes"`
}

// A Dispatch runs a shader, unless one of its counts of Groups is not positive.
type Dispatch struct {
	Stage  string `json:"stage"`
	Shader int    `json:"shader"`
	// Buffers are for the bindings from 1 on.
	Buffers  []int  `json:"buffers"`
	Uniforms []Ref  `json:"uniforms"`
	Push     []Ref  `json:"push"`
	Groups   [3]Ref `json:"groups"`
}

// A ReadLog says where the shaders have left their reports.
type ReadLog struct {
	Buffer   int     `json:"buffer"`
	Failures LogPart `json:"failures"`
	Prints   LogPart `json:"prints"`
	Sites    []Site  `json:"sites"`
}

// A LogPart is a 32-bit word that counts those in use, and room after it for Capacity of them.
type LogPart struct {
	Start    int `json:"start"`
	Capacity int `json:"capacity"`
}

// A Site is a Require or a Print, with the types of the values that it reports.
type Site struct {
	Message string   `json:"message"`
	Types   []string `json:"types,omitempty"`
}
