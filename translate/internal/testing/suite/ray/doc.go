// Package ray tests ray intersection on trees that the tests build.
package ray
