// Package vulkan stands for whichever Vulkan binding an application already uses.
// All of it is generated from Khronos's vk.xml.
package vulkan

//go:generate go run ../../../../tools/vkgen -users ../..
