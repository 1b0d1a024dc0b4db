// Package matrix tests the matrix instructions of every family, and CDNA's accumulation registers.
package matrix
