// Package faults holds the tests that make Vulkan fail, and those that look for leaks.
//
// They stand between lux and the loader, at vkGetInstanceProcAddr. A scenario first runs
// untouched, which lists its calls, and then once more for each way in which one of them may fail.
// By default, calls that lux reaches along the same path are tried once. With -soak every call is.
package faults
