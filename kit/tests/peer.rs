//! Checks the kit itself on a driver that is known to work, under the validation layer.

use tachylite_kit::headers::DescriptorMappingSourceConstantOffsetEXT;
use tachylite_kit::*;

const RGBA: vk::Format = vk::Format::R8G8B8A8_UNORM;
const TEXELS: [[u8; 4]; 4] = [[0, 0, 0, 255], [200, 0, 0, 255], [0, 100, 0, 255], [0, 0, 40, 255]];

fn validated(test: impl FnOnce(&Device) -> Result<()>) -> Result<()> {
    let device = Device::open(loader()?, &Options { name: "llvmpipe".into(), validation: true, ..Default::default() })?;
    let messages = device.messages();
    test(&device)?;
    drop(device);
    assert_eq!(messages.take(), []);
    Ok(())
}

fn nearest() -> vk::SamplerCreateInfo<'static> {
    sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT)
}

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn images_round_trip() -> Result<()> {
    validated(|device| {
        let mipmapped = device.image(ImageDesc::d2(RGBA, 2, 2).mipmapped())?.with_texels(&TEXELS)?;
        assert_eq!(mipmapped.level(1)?.read::<u8>()?, [50, 25, 10, 255]);
        let cubes = device.image(ImageDesc::cube(RGBA, 1).array(2))?.with_texels(&Vec::from_iter(0..12u32))?;
        assert_eq!(cubes.layer(7)?.read::<u32>()?, [7]);
        let volume = device.image(ImageDesc::d3(RGBA, 1, 2, 2))?.with_texels(&TEXELS)?;
        assert_eq!(volume.read::<[u8; 4]>()?, TEXELS);
        let depth = device.image(ImageDesc::d2(vk::Format::D32_SFLOAT_S8_UINT, 1, 1))?;
        device.run(|cmd| _ = cmd.begin(&Target::new([]).depth(depth.cleared_depth(0.25, 9))).end())?;
        assert_eq!(depth.aspect(vk::ImageAspectFlags::DEPTH)?.read::<f32>()?, [0.25]);
        assert_eq!(depth.aspect(vk::ImageAspectFlags::STENCIL)?.read::<u8>()?, [9]);
        Ok(())
    })
}

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn subpasses_read_each_other_and_resolve() -> Result<()> {
    validated(|device| {
        let image = |samples| device.image(ImageDesc::d2(RGBA, 2, 2).samples(samples));
        let (first, second, multisampled) = (image(1)?, image(1)?, image(4)?);
        let texture = image(1)?.with_texels(&TEXELS)?;
        let sampled = device.descriptor_set(&[texture.with_sampler(&device.sampler(&nearest())?)])?;
        let copy = device.graphics(shader!("cover.vert"), shader!("sample.frag")).sets(&[&sampled]);

        let dynamic = Target::new([multisampled.cleared([0.0; 4]).resolve(&first)]);
        for target in [dynamic.clone(), dynamic.render_pass(device)?] {
            let pipeline = copy.build(&target)?;
            first.write(&[0u32; 4])?;
            device.run(|cmd| _ = cmd.begin(&target).bind(&pipeline).bind_set(0, &sampled).draw(0..3, 0..1).end())?;
            assert_eq!(first.read::<[u8; 4]>()?, TEXELS);
        }

        let subpasses = [
            Subpass { colors: vec![0], ..Default::default() },
            Subpass { colors: vec![1], inputs: vec![0], depth: false },
        ];
        let target = Target::new([first.overwritten(), second.overwritten()]).subpasses(device, &subpasses)?;
        let input = device.descriptor_set(&[first.input()])?;
        let invert = device.graphics(shader!("cover.vert"), shader!("invert.frag")).sets(&[&input]).subpass(1);
        let (copy, invert) = (copy.build(&target)?, invert.build(&target)?);
        device.run(|cmd| {
            cmd.begin(&target).bind(&copy).bind_set(0, &sampled).draw(0..3, 0..1).next_subpass();
            cmd.bind(&invert).bind_set(0, &input).draw(0..3, 0..1).end();
        })?;
        assert_eq!(second.read::<[u8; 4]>()?, TEXELS.map(|texel| texel.map(|channel| 255 - channel)));
        Ok(())
    })
}

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn heaps_serve_direct_and_mapped_shaders() -> Result<()> {
    validated(|device| {
        let mut heaps = device.heaps(2, 1)?;
        heaps.add(&device.image(ImageDesc::d2(RGBA, 2, 2))?.with_texels(&TEXELS)?.sampled())?;
        heaps.add_sampler(&nearest())?;
        let values = device.buffer_from(&[1u32, 2, 3])?;
        let index = heaps.add(&values.storage())?;
        let scale = device.compute(shader!("scale.comp").constant(3, 7u32)).heaps(&[]).build()?;
        let image = device.image(ImageDesc::d2(RGBA, 2, 2))?;
        let target = Target::new([image.overwritten()]);
        let first = mapping(0, 0, MappingSource::ConstantOffset(DescriptorMappingSourceConstantOffsetEXT::default()));
        let copy = device.graphics(shader!("cover.vert"), shader!("sample.frag")).heaps(&[first]).build(&target)?;
        let commands = device.record(|cmd| {
            cmd.bind_heaps(&heaps).bind(&scale).push_data(0, &index).dispatch(3, 1, 1);
            cmd.begin(&target).bind(&copy).draw(0..3, 0..1).end();
        })?;
        drop((heaps, scale, copy));
        commands.run()?;
        assert_eq!(values.read::<u32>(), [7, 14, 21]);
        assert_eq!(image.read::<[u8; 4]>()?, TEXELS);
        Ok(())
    })
}

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn validation_messages_are_collected() -> Result<()> {
    validated(|device| {
        let _ = device.sampler(&nearest().min_lod(2.0).max_lod(1.0));
        assert!(device.messages().take().iter().any(|message| message.text.contains("maxLod")));
        Ok(())
    })
}
