#version 460
layout(local_size_x = SIDE, local_size_y = SIDE) in;
void main() {}
