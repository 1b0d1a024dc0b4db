module github.com/wavelift/wavelift

go 1.26
