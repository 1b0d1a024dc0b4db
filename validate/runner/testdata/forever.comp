#version 460
// Runs for far longer than any test, also on a driver that limits each loop's turns.
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) volatile buffer Flag { uint stop, turns; };

void main() {
    while (stop == 0)
        for (uint i = 0; stop == 0; i++)
            for (uint j = 0; stop == 0; j++)
                turns = i + j;
}
