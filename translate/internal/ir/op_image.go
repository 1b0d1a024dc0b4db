package ir

var imageOps = [256]opInfo{}
