//! glslang's `GL_EXT_descriptor_heap`, descriptors in calls, and mappings.

use super::{counting, heaps_of, numbers, run_one_group, samplers, slot_sizes};
use crate::prelude::*;
use headers::*;

cases! { descriptors_per_lane, textures_per_pixel, sampled_images_in_calls, descriptors_are_plain_bytes, mappings }

fn descriptors_per_lane(t: &Case) -> Result<()> {
    let mut heaps = heaps_of(t, &[], slot_sizes(t))?;
    let mut add = |count: u16, make: &dyn Fn(u16) -> Result<Descriptor>| -> Result<u32> {
        Ok((0..count).map(|i| heaps.add(&make(i)?)).collect::<Result<Vec<_>>>()?[0])
    };
    let counter = || t.image(ImageDesc::d2(Format::R32_UINT, 1, 1))?.with_texels(&[0]);
    let (counters, results) = ([counter()?, counter()?], t.buffer(128 * 24)?);
    let push = [
        add(5, &|i| Ok(counting(t, 10 * i, 2 + i)?.sampled()))?,
        add(2, &|i| Ok(counters[usize::from(i)].storage()))?,
        add(3, &|i| Ok(numbers(t, 100 * u32::from(i), 4 + u32::from(i))?.storage()))?,
        add(2, &|i| Ok(numbers(t, 7 + u32::from(i), 4)?.uniform()))?,
        add(1, &|_| Ok(results.storage()))?,
    ];
    let pipeline = t.compute(shader!("heaps/per_lane.comp")).heaps(&[]).build()?;
    t.run(|cmd| _ = cmd.bind_heaps(&heaps).bind(&pipeline).push_data(0, &push).dispatch(2, 1, 1))?;
    let expected = Vec::from_iter((0..128).map(|id| {
        let (first, width, clamps) = (id % 5 * 10, 2 + id % 5, id / 2 % 2);
        let guarded = if id % 4 == 1 { first + 1 } else { 0 };
        [first + clamps * (width - 1), width, id % 3 * 100 + id % 2, 4 + id % 3, 7 + id % 2, guarded]
    }));
    let mut results = results.read::<[u32; 6]>();
    // lavapipe 26.2 gives every lane the length of the first lane's buffer.
    if !t.has(results[1][3] != results[0][3], "array lengths that differ per lane") {
        results.iter_mut().zip(&expected).for_each(|(result, expected)| result[3] = expected[3]);
    }
    t.exactly("results", &results, &expected)?;
    t.exactly("counters", &[counters[0].read()?, counters[1].read()?].concat(), &[63 * 64, 64 * 64])
}

/// Textures of 4, 8 and 16 texels a side need levels 0, 1 and 2. Each level is one colour.
fn textures_per_pixel(t: &Case) -> Result<()> {
    let color = |texture: u32, level: u32| [100 * texture as u8, 60 * level as u8, 0, 255];
    let texture = |index: u32| {
        let image = t.image(ImageDesc::d2(RGBA8, 4 << index, 4 << index).mipmapped())?;
        for level in 0..image.desc().levels {
            image.level(level)?.write(&vec![color(index, level); 16 << (2 * index) >> (2 * level)])?;
        }
        Ok(image.sampled())
    };
    let heaps = heaps_of(t, &(0..3).map(texture).collect::<Result<Vec<_>>>()?, slot_sizes(t))?;
    let image = t.image(ImageDesc::d2(RGBA8, 37, 21))?;
    let target = Target::new([image.overwritten()]);
    let pipeline = t.graphics(shader!("graphics/cover.vert"), shader!("heaps/per_pixel.frag")).heaps(&[]);
    let pipeline = pipeline.build(&target)?;
    t.run(|cmd| _ = cmd.bind_heaps(&heaps).begin(&target).bind(&pipeline).draw(0..3, 0..1).end())?;
    let model = Picture::from_fn(37, 21, |x, y| color((x + 2 * y) % 3, (x + 2 * y) % 3).into());
    t.modelled("", &image, &model, Tolerance::EXACT)
}

fn sampled_images_in_calls(t: &Case) -> Result<()> {
    let (results, picture) = (t.buffer(128)?, |i: u16| counting(t, 10 * i, 1 + i).map(|image| image.sampled()));
    let heaps = heaps_of(t, &[results.storage(), picture(0)?, picture(1)?, picture(2)?], slot_sizes(t))?;
    run_one_group(t, shader!("heaps/calls.spvasm"), &heaps)?;
    let expected = Vec::from_iter((0..32).map(|id| (1 + id % 3) * 1000 + id % 3 * (10 + id % 2)));
    t.exactly("", &results.read(), &expected)
}

/// A descriptor may be written after recording, and moved by a transfer.
fn descriptors_are_plain_bytes(t: &Case) -> Result<()> {
    let (heaps, values) = (heaps_of(t, &[], slot_sizes(t))?, numbers(t, 1, 3)?);
    let size = heaps.size_of(&values.storage());
    let slot = |index| heaps.resources().slice(index * size, size);
    let pipeline = t.compute(shader!("heaps/double.comp")).heaps(&[]).build()?;
    let commands = t.record(|cmd| {
        cmd.bind_heaps(&heaps).bind(&pipeline).push_data(0, &1).dispatch(3, 1, 1);
        cmd.copy_buffer(&slot(1), &slot(9)).barrier().push_data(0, &9).dispatch(2, 1, 1);
    })?;
    heaps.write(size, &values.storage())?;
    commands.run()?;
    heaps.write(2 * size, &values.storage())?;
    same(&slot(1).read::<u8>(), &slot(2).read())?;
    t.exactly("", &values.read(), &[4, 8, 6])
}

/// Each source but those of ray tracing. Slot `n` is a uniform buffer that holds `100 + n`, and slot 8 an image.
fn mappings(t: &Case) -> Result<()> {
    use MappingSource::*;
    let mut resources = (100..108).map(|n| Ok(numbers(t, n, 4)?.uniform())).collect::<Result<Vec<_>>>()?;
    resources.push(counting(t, 50, 2)?.sampled());
    let (heaps, [size, sampler_size]) =
        (heaps_of(t, &resources, slot_sizes(t))?, slot_sizes(t).map(|size| size as u32));
    heaps.resources().slice(1280, 4).write(&[55u32]);
    let (results, far) = (t.buffer(44)?, numbers(t, 77, 4)?);
    let table = t.buffer_from(&[far.address(), 4 << 32, 7 << 32 | 1])?;
    // Two addresses, and then an index, an offset, a value and two packed indices.
    let push = [results.address(), table.address(), 256 << 32 | 2, (1 << 20 | 8) << 32 | 66];
    let [repeating, _] = samplers();

    macro_rules! with {
        ($structure:ident { $($field:ident: $value:expr),* }) => { $structure { $($field: $value,)* ..Default::default() } };
    }
    type Constant<'a> = DescriptorMappingSourceConstantOffsetEXT<'a>;
    type Pushed<'a> = DescriptorMappingSourcePushIndexEXT<'a>;
    type Indirect<'a> = DescriptorMappingSourceIndirectIndexEXT<'a>;
    type Array<'a> = DescriptorMappingSourceIndirectIndexArrayEXT<'a>;
    let buffers = [
        PushAddress(0),
        ConstantOffset(with!(Constant { heap_offset: size, heap_array_stride: 2 * size })),
        PushIndex(with!(Pushed { heap_offset: size, push_offset: 16, heap_index_stride: 2 * size })),
        IndirectIndex(with!(Indirect {
            heap_offset: 2 * size,
            push_offset: 8,
            address_offset: 12,
            heap_index_stride: size
        })),
        IndirectIndexArray(with!(Array { push_offset: 8, address_offset: 16, heap_index_stride: size })),
        HeapData(DescriptorMappingSourceHeapDataEXT { heap_offset: 1024, push_offset: 20 }),
        PushData(24),
        IndirectAddress(DescriptorMappingSourceIndirectAddressEXT { push_offset: 8, address_offset: 0 }),
    ];
    let images = [
        PushIndex(with!(Pushed {
            push_offset: 28,
            heap_index_stride: size,
            use_combined_image_sampler_index: vk::TRUE,
            sampler_heap_index_stride: sampler_size
        })),
        ConstantOffset(with!(Constant { heap_offset: 8 * size, p_embedded_sampler: &repeating })),
    ];
    let mut mappings = Vec::from_iter((0..).zip(buffers).map(|(binding, source)| mapping(0, binding, source)));
    mappings.extend((5000..).zip(images).map(|(binding, source)| mapping(40, binding, source)));
    let pipeline = t.compute(shader!("heaps/mapped.comp")).heaps(&mappings).build()?;
    t.run(|cmd| _ = cmd.bind_heaps(&heaps).bind(&pipeline).push_data(0, &push).dispatch(1, 1, 1))?;
    t.exactly("", &results.read(), &[101, 103, 105, 106, 101, 107, 55, 66, 77, 51, 50])
}
