// Package alu holds the values of ALU instructions, on a device, to the oracle.
package alu
