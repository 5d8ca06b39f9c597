#version 450
// One of each thing that the host can supply.
layout(local_size_x_id = 0, local_size_x = 4) in;
layout(constant_id = 1) const int STEPS = 1;
layout(constant_id = 2) const float DRAG = 0.5;
layout(constant_id = 7) const bool MIRROR = false;

struct Body { vec3 position; float mass; vec3 velocity; };
layout(set = 1, binding = 2) buffer Bodies { Body all[]; } bodies;
layout(binding = 0) uniform World { vec3 gravity; float dt[STEPS]; };
layout(binding = 5) buffer Unused { uint unused[]; };
layout(push_constant) uniform Params { int first; } params;

void main() {
    int i = params.first + int(gl_GlobalInvocationID.x);
    for (int step = 0; step < STEPS; step++) {
        bodies.all[i].velocity = DRAG * bodies.all[i].velocity + gravity * dt[step];
        bodies.all[i].position += bodies.all[i].velocity;
    }
    if (MIRROR) bodies.all[i].position.x *= -1.0;
}
