// Package control tests branches, calls, barriers and operations across lanes on a device.
package control
