#version 450
// Mountains over a lake at dusk. Each invocation paints one pixel.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Picture { uint pixels[]; };
layout(push_constant) uniform Params { uint width, height; };

const vec2 sun = vec2(0.33, 0.215);
const int ridges = 5;

float random(ivec2 cell) {
    uint h = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x7feb352du;
    h = (h ^ h >> 16) * 0x846ca68bu;
    return float((h ^ h >> 15) & 0xffffu) / 65535.0;
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 t = smoothstep(0.0, 1.0, fract(p));
    return mix(mix(random(cell), random(cell + ivec2(1, 0)), t.x),
               mix(random(cell + ivec2(0, 1)), random(cell + ivec2(1, 1)), t.x), t.y);
}

// Noise at several scales, each half as strong as the one before.
float rough(vec2 p, int octaves) {
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < octaves; i++) {
        sum += weight * noise(p);
        p = 2.03 * p + 7.0;
        weight *= 0.5;
    }
    return sum;
}

// The colour of the air alone, at a point whose y is 0 on the shore.
vec3 air(vec2 p) {
    vec3 colour = mix(vec3(1.3, 0.42, 0.12), vec3(0.42, 0.12, 0.24), smoothstep(0.08, 0.42, p.y));
    colour = mix(colour, vec3(0.02, 0.04, 0.16), smoothstep(0.25, 0.68, p.y));
    return colour + vec3(1.6, 0.75, 0.22) * exp(-6.5 * distance(p, sun));
}

vec3 sky(vec2 p, float pixel) {
    float away = distance(p, sun);
    vec3 colour = air(p) + vec3(6.0, 4.0, 1.8) * (1.0 - smoothstep(0.045 - pixel, 0.045 + pixel, away));
    float cloud = smoothstep(0.48, 0.8, rough(vec2(1.1 * p.x + 4.0, 2.4) / (p.y + 0.12), 5));
    vec3 lit = mix(vec3(0.3, 0.1, 0.17), vec3(2.4, 0.9, 0.35), exp(-2.6 * away));
    return mix(colour, lit, 0.8 * cloud * smoothstep(0.2, 0.34, p.y));
}

// The skyline of a ridge: 0 is the nearest.
float skyline(float x, float ridge) {
    float valley = 1.0 - 0.55 * exp(-5.0 * (x - sun.x) * (x - sun.x));
    return 0.012 * ridge + (0.1 + 0.085 * ridge) * valley * rough(vec2((2.0 + 0.3 * ridge) * x, 11.0 * ridge + 5.0), 7);
}

// Lays the ridges from near to far, until one covers the whole pixel.
vec3 landscape(vec2 p, float pixel) {
    vec3 colour = vec3(0.0), haze = air(vec2(p.x, 0.3));
    float open = 1.0;
    for (int i = 0; i < ridges; i++) {
        float depth = float(i) / float(ridges), top = skyline(p.x, float(i));
        float cover = clamp((top - p.y) / pixel + 0.5, 0.0, 1.0);
        float mist = 0.01 + depth * depth * 0.6 + 0.3 * depth * (1.0 - min(p.y / top, 1.0));
        colour += open * cover * mix(vec3(0.004, 0.006, 0.025), haze * vec3(0.62, 0.62, 0.95), mist);
        open *= 1.0 - cover;
        if (open == 0.0) return colour;
    }
    return colour + open * sky(p, pixel);
}

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    if (id.x >= width || id.y >= height) return;
    float pixel = 1.0 / float(height);
    vec2 p = vec2(float(id.x) + 0.5 - 0.5 * float(width), 0.63 * float(height) - float(id.y) - 0.5) * pixel;

    // The lake mirrors the land, through ripples that grow towards the viewer.
    vec3 tint = vec3(1.0);
    if (p.y < 0.0) {
        float near = -p.y, ripple = rough(vec2(2.5 * p.x, 9.0) / (near + 0.1), 3) - 0.44;
        p = vec2(p.x + 0.06 * near * ripple, near * (1.0 + 0.3 * ripple));
        tint = vec3(0.5, 0.56, 0.7) * (1.0 - 1.3 * near);
    }
    vec3 light = tint * landscape(p, pixel);
    vec3 colour = pow(1.0 - exp(-1.2 * light), vec3(1.0 / 2.2));
    pixels[id.y * width + id.x] = packUnorm4x8(vec4(colour, 1.0));
}
