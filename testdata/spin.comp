#version 450
// Runs for ever unless its first word is zero.
layout(local_size_x = 8) in;
layout(binding = 0) buffer State { uint words[]; };

void main() {
    while (words[0] != 0) atomicOr(words[1], 1);
}
