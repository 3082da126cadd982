// The coordinates are an affine function of the pixel, so the level of detail is known.
layout(push_constant) uniform Push { vec4 origin, across, down; };
layout(location = 0) out vec4 result;

vec4 coordinates() { return origin + across * gl_FragCoord.x + down * gl_FragCoord.y; }
