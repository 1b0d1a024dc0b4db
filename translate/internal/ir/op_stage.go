package ir

var stageOps = [firstImageOp]opInfo{}
