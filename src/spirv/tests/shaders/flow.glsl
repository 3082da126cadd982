#include "harness.glsl"

uint search(uint x, inout uint steps) {
    for (uint i = 0; i < 6; i++) {
        uint j = 0;
        do {
            steps++;
            if ((x >> i) % 7 == j) return 10 * i + j;
        } while (++j < i);
    }
    return 99;
}

void main() {
    uint x = given(), sum = 0, a = 1, b = 2;
    for (uint i = 0; i < x % 9; i++) {
        switch ((x >> i) % 6) {
        case 0: sum += 1;
        default: sum += 10;
        case 2: sum += 100; break;
        case 3: case 4: if (i == 2) continue; sum *= 3; break;
        }
        uint swapped = a;
        a = b;
        b = swapped + i;
        if (sum > 500 || (x % 5 == 0 && search(x, sum) == 99)) break;
    }
    put(search(x + 1, sum));
    put(sum);
    put(a);
    put(b);
}
