//! HLSL: the output of Slang and of Clang, and our own assembly in DXC's shapes.

use super::{counting, heaps_of, numbers, run_one_group, samplers, slot_sizes};
use crate::{bad_input::refusal, case::validating, compute::dispatch, prelude::*};

cases! {
    slang_unified_stride = |t| every_resource(t, shader!("heaps/stride_unified.slang"), slot_sizes(t)),
    slang_stride_16 = |t| every_resource(t, shader!("heaps/stride_16.slang"), [16; 2]),
    slang_stride_32 = |t| every_resource(t, shader!("heaps/stride_32.slang"), [32; 2]),
    slang_stride_64 = |t| every_resource(t, shader!("heaps/stride_64.slang"), [64; 2]),
    slang_stride_128 = |t| every_resource(t, shader!("heaps/stride_128.slang"), [128; 2]),
    slang_stride_256 = |t| every_resource(t, shader!("heaps/stride_256.slang"), [256; 2]),
    dxc_shapes_with_computed_strides = |t| every_resource(t, shader!("heaps/dxc_native.spvasm"), slot_sizes(t)),
    dxc_shapes_with_literal_strides = |t| every_resource(t, dxc_with_strides(Some([64, 32])), [64, 32]),
    dxc_shapes_with_no_strides,
    dxc_shapes_of_the_emulated_heap,
    clang_buffers,
}

/// Checks the program of `hlsl_heap.hlsli`.
fn every_resource(t: &Case, shader: Shader, strides: [u64; 2]) -> Result<()> {
    let [resource, sampler] = slot_sizes(t);
    if !t.has(resource <= strides[0] && sampler <= strides[1], "descriptors this small") {
        return Ok(());
    }
    let outputs = t.buffer(32 * 20)?;
    let canvas = t.image(ImageDesc::d2(Format::R32_UINT, 32, 1))?.with_texels(&[100; 32])?;
    let resources = [
        outputs.storage(),
        counting(t, 10, 2)?.sampled(),
        counting(t, 20, 2)?.sampled(),
        numbers(t, 300, 32)?.storage(),
        numbers(t, 400, 32)?.storage(),
        numbers(t, 500, 32)?.storage(),
        numbers(t, 6, 4)?.uniform(),
        numbers(t, 700, 32)?.uniform_texels(Format::R32_UINT),
        canvas.storage(),
    ];
    run_one_group(t, shader, &heaps_of(t, &resources, strides)?)?;
    let row = |id: u32| [10 + id % 2 * 10 + id / 2 % 2, 300 + id % 2 * 100 + id, 500 + id, 6 + 7 * id, 700 + id];
    t.exactly("outputs", &outputs.read(), &Vec::from_iter((0..32).map(row)))?;
    t.exactly("canvas", &canvas.read()?, &Vec::from_iter(100..132))
}

/// `dxc_native.spvasm` with literal strides, or none, in place of its six computed ones. The last is the samplers'.
fn dxc_with_strides(strides: Option<[u32; 2]>) -> Shader {
    const DECORATE: u32 = 4 << 16 | 71;
    const DECORATE_ID: u32 = 4 << 16 | 332;
    const ARRAY_STRIDE: u32 = 6;
    let mut words = shader!("heaps/dxc_native.spvasm").words().to_vec();
    let first = words.iter().position(|&word| word == DECORATE_ID).expect("the shader has computed strides");
    let computed = first..first + 6 * 4;
    let literal = words[computed.clone()].chunks(4).enumerate().filter_map(|(i, decoration)| {
        assert_eq!(decoration[0], DECORATE_ID);
        Some([DECORATE, decoration[1], ARRAY_STRIDE, strides?[i / 5]])
    });
    let literal = Vec::from_iter(literal.flatten());
    words.splice(computed, literal);
    Shader::new(bytemuck::cast_slice(&words))
}

fn dxc_shapes_with_no_strides(t: &Case) -> Result<()> {
    if t.is_peer() || validating() {
        crate::case::say_did_not_run("heap arrays with no stride: DXC emits them, but they are not valid SPIR-V");
        return Ok(());
    }
    every_resource(t, dxc_with_strides(None), slot_sizes(t))
}

#[test]
fn a_stride_of_8_is_refused() -> Result<()> {
    let device = Device::open(tachylite_icd::entry(), &Options::default())?;
    for shader in [shader!("heaps/stride_8.slang"), dxc_with_strides(Some([8, 16])), dxc_with_strides(Some([16, 8]))] {
        let text = refusal(&device, device.compute(shader).heaps(&[]).build())?;
        assert!(text.contains("stride") && text.contains("16"), "{text}");
    }
    Ok(())
}

/// The order in which invocations append is a race.
fn sorted(buffer: &Buffer) -> Vec<u32> {
    let mut values = buffer.read();
    values.sort_unstable();
    values
}

fn dxc_shapes_of_the_emulated_heap(t: &Case) -> Result<()> {
    let (lists, counts) = ([t.buffer(64)?, t.buffer(64)?], t.buffer(1024)?);
    let [first, second] = lists.each_ref().map(Buffer::storage);
    let resources = [counting(t, 100, 2)?.sampled(), counting(t, 200, 2)?.sampled(), first, second];
    let [repeating, clamping] = samplers().map(|info| t.sampler(&info).map(|sampler| sampler.descriptor()));
    let counters = [0, 1, 2, 3].map(|slot| counts.slice(256 * slot, 4));
    let descriptors = counters.each_ref().map(Buffer::storage);
    let set = t.descriptor_set_of_arrays(&[&resources, &[repeating?, clamping?], &descriptors])?;
    let pipeline = t.compute(shader!("heaps/dxc_emulated.spvasm")).sets(&[&set]).build()?;
    t.run(|cmd| _ = cmd.bind(&pipeline).bind_set(0, &set).dispatch(1, 1, 1))?;
    for (which, list) in (0..).zip(&lists) {
        let expected = [0, 1].map(|odd| (0..8).map(move |i| 101 + 100 * odd + (4 * i + 2 * which + odd)));
        t.exactly(&which.to_string(), &sorted(list), &Vec::from_iter(expected.into_iter().flatten()))?;
    }
    t.exactly("counters", &counters.map(|counter| counter.read::<u32>()[0]), &[0, 0, 16, 16])
}

fn clang_buffers(t: &Case) -> Result<()> {
    let place = |id: u32| uvec3(id, id + 1, 2 * id).as_vec3();
    let items = Vec::from_iter((0..64).map(|id| place(id).extend(f32::from_bits(id * 5 % 16))));
    let offsets = Vec::from_iter((0..64).map(|id| place(id).zxy() * 0.5));
    // A cbuffer packs the vector beside the threshold, and gives each element of the array 16 bytes.
    let constants = [f32::from_bits(11), 1.0, 2.0, 4.0, 3.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0];
    let (sums, heavy, counter) = (t.buffer(256)?, t.buffer(64)?, t.buffer(4)?);
    let [items, offsets] = [t.buffer_from(&items)?.storage(), t.buffer_from(&offsets)?.storage()];
    let descriptors =
        [items, offsets, sums.storage(), t.buffer_from(&constants)?.uniform(), heavy.storage(), counter.storage()];
    dispatch(t, shader!("heaps/clang_buffers.hlsl"), &descriptors, 2)?;
    let sum = |id| (place(id) + place(id).zxy() * 0.5).dot(vec3(1.0, 2.0, 4.0)) * [3.0, -1.0][id as usize % 2];
    t.exactly("sums", &sums.read(), &Vec::from_iter((0..64).map(sum)))?;
    t.exactly("heavy", &sorted(&heavy), &Vec::from_iter((0..64).filter(|id| id * 5 % 16 > 11)))?;
    t.exactly("counter", &counter.read(), &[16])
}
