// Package sweep shows every instruction form, and random code, to spirv-val.
package sweep
