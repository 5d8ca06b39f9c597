#version 450
// Paths that bounce between spheres, end at random, and choose among materials.
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) readonly buffer Spheres { vec4 spheres[]; };
layout(binding = 1) writeonly buffer Out { vec4 colour[]; };
layout(push_constant) uniform Params { uint width, height, samples; };

uint state;

float random() {
    state = state * 747796405u + 2891336453u;
    uint word = (state >> (state >> 28) + 4u ^ state) * 277803737u;
    return float((word >> 22 ^ word) >> 8) / 16777216.0;
}

int nearest(vec3 origin, vec3 dir, out float t) {
    int hit = -1;
    t = 1e9;
    for (int i = 0; i < spheres.length(); i++) {
        vec3 to = spheres[i].xyz * 4.0 - origin;
        float along = dot(to, dir), radius = 0.8 + 0.4 * spheres[i].w, inside = along * along - dot(to, to) + radius * radius;
        if (inside < 0.0) continue;
        float entry = along - sqrt(inside);
        if (entry > 0.01 && entry < t) { t = entry; hit = i; }
    }
    return hit;
}

vec3 trace(vec3 origin, vec3 dir) {
    vec3 weight = vec3(1.0);
    for (int bounce = 0; bounce < 5; bounce++) {
        float t;
        int hit = nearest(origin, dir, t);
        if (hit < 0) return weight * mix(vec3(1.0), vec3(0.4, 0.6, 1.0), 0.5 + 0.5 * dir.y);
        origin += dir * t;
        vec3 normal = normalize(origin - spheres[hit].xyz * 4.0);
        if (hit % 3 == 0) {
            dir = reflect(dir, normal);
        } else {
            float angle = 6.2831853 * random(), z = 2.0 * random() - 1.0;
            dir = normalize(normal + 0.99 * vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z));
        }
        weight *= 0.6 + 0.3 * abs(spheres[hit].xyz);
        if (random() > 0.9) break;
    }
    return vec3(0.0);
}

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    if (id.x >= width || id.y >= height) return;
    state = id.y * width + id.x;
    vec3 sum = vec3(0.0);
    for (uint i = 0; i < samples; i++)
        sum += trace(vec3(0.0, 0.0, -11.0), normalize(vec3((vec2(id) + vec2(random(), random())) / float(height) - 0.5, 1.0)));
    colour[id.y * width + id.x] = vec4(pow(sum / float(samples), vec3(0.4545)), 1.0);
}
