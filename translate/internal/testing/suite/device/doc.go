// Package device tests what follows from a device: Vulkan's run-time rules, its limits, and the fallbacks for what it lacks.
package device
