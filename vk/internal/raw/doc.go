// Package raw declares the part of Vulkan's C interface that package vk uses.
// All of it is generated from Khronos's vk.xml.
package raw

//go:generate go run ../../../tools/vkgen -users ../..
