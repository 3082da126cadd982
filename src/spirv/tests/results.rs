//! Shaders against models of them in Rust.

use super::*;
use half::f16;

/// `model` takes every lane's input, and one lane's number.
fn check_on_random_inputs(shader: Result<Shader>, model: impl Fn(&[u32], usize) -> Vec<u32>) {
    let (shader, mut random) = (shader.unwrap(), fastrand::Rng::with_seed(1));
    for round in 0..4 {
        let inputs: Vec<u32> = (0..LANES as u32).map(|lane| if round == 0 { lane } else { random.u32(..) }).collect();
        check(&shader, Bindings::default(), &inputs, |lane| model(&inputs, lane));
    }
}

fn search(x: u32, steps: &mut u32) -> u32 {
    let mut pairs = (0..6).flat_map(|i| (0..i.max(1)).map(move |j| (i, j))).inspect(|_| *steps += 1);
    pairs.find(|&(i, j)| (x >> i) % 7 == j).map_or(99, |(i, j)| 10 * i + j)
}

#[test]
fn control_flow_with_variables_and_with_phis() {
    for words in [words!("flow.comp"), words!("flow_optimised.comp")] {
        check_on_random_inputs(shader(&words, compute()), |inputs, lane| {
            let (x, mut sum, mut a, mut b) = (inputs[lane], 0, 1, 2);
            for i in 0..x % 9 {
                match (x >> i) % 6 {
                    0 => sum += 111,
                    2 => sum += 100,
                    3 | 4 if i == 2 => continue,
                    3 | 4 => sum *= 3,
                    _ => sum += 110,
                }
                (a, b) = (b, a + i);
                if sum > 500 || (x % 5 == 0 && search(x, &mut sum) == 99) {
                    break;
                }
            }
            vec![search(x + 1, &mut sum), sum, a, b]
        });
    }
}

#[test]
fn variables_of_every_keeping_and_specialization() {
    let info = ShaderInfo { specialization: vec![(3, 5)], ..compute() };
    check_on_random_inputs(shader(&words!("variables.comp"), info), |inputs, lane| {
        let x = inputs[lane];
        let is_replaced = x % 3 == x / 3 % 3 && x % 2 == 1;
        vec![
            [3, 7, 13, 19, 29, 37][x as usize % 6],
            if is_replaced { 50 } else { 2 * (x / 3 % 3) + 2 },
            (x + x / 2 % 12) % 2,
            ((x % 12) as f32 + 0.5).to_bits(),
            x % 12 + 7 * (x % 2),
            6,
            1495,
            x % 2,
            inputs[15 - lane],
        ]
    });
}

#[test]
fn only_large_indexed_arrays_take_private_memory() {
    let (shader, builder) = (shader(&words!("variables.comp"), compute()).unwrap(), Builder::new());
    shader.emit(&builder, &mut OneSubgroup(&builder)).unwrap();
    let function = builder.finish();
    // `items` and the copy that is passed to `fill`: 12 items of 4 leaves, two words each.
    assert_eq!(function.frame.private_bytes as usize, 2 * 12 * 4 * 2 * size_of::<crate::ir::Row>());
    assert_eq!(function.keep.len(), 1, "the constant array is a table");
}

#[test]
fn arithmetic_of_every_width() {
    check_on_random_inputs(shader(&words!("numbers.comp"), compute()), |inputs, lane| {
        let (x, s) = (inputs[lane], inputs[lane] as i32);
        let integers = [
            s.rem_euclid(7),
            -(-i64::from(s)).rem_euclid(7) as i32,
            s.rem_euclid(8),
            (s as i8 / 3).into(),
            (x as u16).wrapping_mul(x as u16).into(),
            (s as i16 >> 3).into(),
            s.reverse_bits(),
            s << 24 >> 27,
            s & 0x3fff_ffff | 1 << 30,
            31 - (if s < 0 { !s } else { s }).leading_zeros() as i32,
            if x == 0 { -1 } else { x.trailing_zeros() as i32 },
            (u64::from(x).pow(2) >> 32) as i32,
            (u64::from(x).wrapping_mul(0x1_2345_6789) >> 32) as i32,
            s.swap_bytes(),
        ];
        let f = s.rem_euclid(4096) as f32 / 16.0 - 100.0;
        let scale = (f.abs().log2().floor() + 1.0).exp2();
        let floats = [
            (f16::from_f32(f) * f16::from_f32(f)).to_f32(),
            (x & 255) as f32,
            (x & 255) as f32,
            f32::from_bits(x),
            (x & 7).pow(5) as f32,
            f / scale,
            scale,
            f.rem_euclid(3.0) + 0.0,
            0.0,
            f.mul_add(1.1, -f),
            8.0,
            0.5 - f,
            f + 8.0,
        ];
        integers.map(|value| value as u32).into_iter().chain(floats.map(f32::to_bits)).collect()
    });
}

#[test]
fn subgroup_operations_see_only_active_lanes() {
    check_on_random_inputs(shader(&words!("subgroup.comp"), compute()), |inputs, lane| {
        let active = |lanes: std::ops::Range<usize>| inputs[lanes].iter().copied().filter(|x| x % 3 != 0);
        let mut results = vec![inputs[(lane + 3) % LANES]];
        if inputs[lane] % 3 != 0 {
            results.extend([
                active(0..LANES).fold(0, u32::wrapping_add),
                active(0..lane).map(|x| x as i32).fold(i32::MAX, i32::min) as u32,
                active(lane & !3..(lane | 3) + 1).fold(0, |a, b| a ^ b),
                active(0..lane).count() as u32,
                active(0..LANES).next().unwrap(),
                (active(0..lane + 1).map(|x| x & 255).sum::<u32>() as f32).to_bits(),
            ]);
        }
        results
    });
}

#[test]
fn the_interface_lists_what_is_used() {
    let interface = shader(&words!("interface.frag"), info(ShaderStageFlags::FRAGMENT)).unwrap().interface;
    let slot = |location, component| Slot { location, component, index: 0 };
    let expected = Interface {
        workgroup_size: [1; 3],
        inputs: vec![slot(1, 2), slot(1, 3), slot(3, 0), slot(3, 1)],
        flat_inputs: vec![slot(3, 0), slot(3, 1)],
        outputs: vec![Slot { index: 1, ..slot(0, 1) }],
        builtin_inputs: vec![BuiltIn::FragCoord],
        builtin_outputs: vec![BuiltIn::FragDepth],
        discards: true,
        sample_rate: true,

        uses_images: true,
        size: interface.size,
        ..Interface::default()
    };
    assert_eq!(interface, expected);
}

#[test]
fn the_view_index_may_be_the_device_index() {
    let reads_view = |view_is_device| {
        let info = ShaderInfo { view_is_device, ..info(ShaderStageFlags::VERTEX) };
        shader(&words!("view.vert"), info).unwrap().interface.reads(BuiltIn::ViewIndex)
    };
    assert_eq!([false, true].map(reads_view), [true, false]);
}

#[test]
fn debug_information_is_passed_over() {
    assert_eq!(shader(&words!("debug_info.spvasm"), compute()).unwrap().interface.workgroup_size, [3, 1, 1]);
}
