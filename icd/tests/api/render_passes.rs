//! Load operations happen once, at the first use of each view.

use super::device;
use ash::vk;
use tachylite_kit::{ImageDesc, Subpass, Target};

fn value(word: u32) -> vk::ClearValue {
    vk::ClearValue { color: vk::ClearColorValue { uint32: [word; 4] } }
}

fn rect(width: u32) -> vk::Rect2D {
    vk::Extent2D { width, height: 1 }.into()
}

/// Writes `word` to the first pixel of the first colour attachment.
fn mark(device: &ash::Device, commands: vk::CommandBuffer, word: u32) {
    let clear =
        vk::ClearAttachment { aspect_mask: vk::ImageAspectFlags::COLOR, color_attachment: 0, clear_value: value(word) };
    let place = vk::ClearRect { rect: rect(1), base_array_layer: 0, layer_count: 1 };
    unsafe { device.cmd_clear_attachments(commands, &[clear], &[place]) };
}

#[test]
fn a_later_subpass_clears_only_what_is_new() {
    let device = device();
    let images = [(); 2].map(|()| device.image(ImageDesc::d2(vk::Format::R32_UINT, 2, 1)).unwrap());
    let subpasses = [vec![0], vec![1, 0]].map(|colors| Subpass { colors, inputs: vec![], depth: false });
    let target = Target::new([images[0].cleared_to(value(1)), images[1].cleared_to(value(2))]);
    let target = target.subpasses(&device, &subpasses).unwrap();
    let run = device.run(|cmd| {
        mark(device.raw(), cmd.begin(&target).raw(), 3);
        mark(device.raw(), cmd.next_subpass().raw(), 4);
        cmd.end();
    });
    run.unwrap();
    assert_eq!(images.map(|image| image.read::<u32>().unwrap()), [[3, 1], [4, 2]]);
}

#[test]
fn each_view_is_cleared_by_the_first_subpass_that_has_it() {
    let device = device();
    let raw = device.raw();
    let image =
        device.image(ImageDesc::d2(vk::Format::R32_UINT, 2, 1).array(4)).unwrap().with_texels(&[9u32; 8]).unwrap();
    let layout = vk::ImageLayout::GENERAL;
    let attachments = [vk::AttachmentDescription2::default()
        .format(image.format())
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .initial_layout(layout)
        .final_layout(layout)];
    let colors = [vk::AttachmentReference2::default().layout(layout)];
    let subpasses =
        [0b001, 0b101].map(|mask| vk::SubpassDescription2::default().view_mask(mask).color_attachments(&colors));
    unsafe {
        let info = vk::RenderPassCreateInfo2::default().attachments(&attachments).subpasses(&subpasses);
        let pass = raw.create_render_pass2(&info, None).unwrap();
        let views = [image.raw_view()];
        let info =
            vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views).width(2).height(1).layers(1);
        let framebuffer = raw.create_framebuffer(&info, None).unwrap();
        let clears = [value(1)];
        let begin = vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(framebuffer).clear_values(&clears);
        let run = device.run(|cmd| {
            raw.cmd_begin_render_pass(cmd.raw(), &begin.render_area(rect(2)), vk::SubpassContents::INLINE);
            mark(raw, cmd.raw(), 3);
            raw.cmd_next_subpass(cmd.raw(), vk::SubpassContents::INLINE);
            raw.cmd_end_render_pass(cmd.raw());
        });
        run.unwrap();
        raw.destroy_framebuffer(framebuffer, None);
        raw.destroy_render_pass(pass, None);
    }
    assert_eq!(image.read::<u32>().unwrap(), [3, 1, 9, 9, 1, 1, 9, 9]);
}
