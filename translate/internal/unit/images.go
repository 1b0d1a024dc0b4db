package unit

import "github.com/wavelift/wavelift/translate/reflection"

// Dims names the shapes of images, in the order of an instruction's DIM field.
var Dims = [...]reflection.Dim{
	reflection.Dim1D, reflection.Dim2D, reflection.Dim3D, reflection.DimCube,
	reflection.Dim1DArray, reflection.Dim2DArray, reflection.Dim2DMSAA, reflection.Dim2DMSAAArray,
}
