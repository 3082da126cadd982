//! Fences, semaphores, events and barriers. Nothing here depends on how long anything takes.

use crate::prelude::*;
use vk::PipelineStageFlags as Stage;

cases! { barriers, fences_and_binary_semaphores, timeline_semaphores, events, submissions_from_several_threads }

const GROUPS: u32 = 100;

/// Dispatches that each append a digit to many numbers.
struct Digits {
    values: Buffer,
    set: DescriptorSet,
    pipeline: Pipeline,
}

impl Digits {
    fn new(t: &Case) -> Result<Self> {
        let values = t.buffer(GROUPS as usize * 256)?;
        let set = t.descriptor_set(&[values.storage()])?;
        Ok(Self { pipeline: t.compute(shader!("compute/append.comp")).sets(&[&set]).build()?, values, set })
    }

    fn append<'a>(&self, cmd: &'a mut Recorder, digit: u32) -> &'a mut Recorder {
        cmd.bind(&self.pipeline).bind_set(0, &self.set).push_constants(0, &digit).dispatch(GROUPS, 1, 1)
    }

    fn are(&self, number: u32) -> Result<()> {
        same(&self.values.read(), &[number; GROUPS as usize * 64])
    }
}

fn fence(t: &Case, flags: vk::FenceCreateFlags) -> Result<Owned<vk::Fence>> {
    let info = vk::FenceCreateInfo::default().flags(flags);
    // SAFETY: the new handle is ours.
    Ok(unsafe { t.own(t.raw().create_fence(&info, None)?, ash::Device::destroy_fence) })
}

fn semaphore(t: &Case, ty: vk::SemaphoreType) -> Result<Owned<vk::Semaphore>> {
    let mut ty = vk::SemaphoreTypeCreateInfo::default().semaphore_type(ty);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut ty);
    // SAFETY: the new handle is ours.
    Ok(unsafe { t.own(t.raw().create_semaphore(&info, None)?, ash::Device::destroy_semaphore) })
}

/// Also indirect arguments that a transfer has just written, and a command buffer that runs twice.
fn barriers(t: &Case) -> Result<()> {
    let (digits, counts, source) = (Digits::new(t)?, t.buffer(12)?, t.buffer_from(&[GROUPS, 1, 1])?);
    let commands = t.record(|cmd| {
        digits.append(cmd, 1).barrier();
        digits.append(cmd, 2).copy_buffer(&source, &counts).barrier();
        cmd.push_constants(0, &3).dispatch_indirect(&counts).barrier().fill_buffer(&counts, 0);
    })?;
    commands.run()?;
    commands.run()?;
    digits.are(123_123)
}

fn fences_and_binary_semaphores(t: &Case) -> Result<()> {
    let (api, digits) = (t.raw(), Digits::new(t)?);
    let (first, second) = (t.record(|cmd| _ = digits.append(cmd, 1))?, t.record(|cmd| _ = digits.append(cmd, 2))?);
    let (done, idle) = (fence(t, vk::FenceCreateFlags::SIGNALED)?, fence(t, Default::default())?);
    let link = semaphore(t, vk::SemaphoreType::BINARY)?;
    let (links, buffers) = ([*link], [first.raw(), second.raw()]);
    let submits = [
        vk::SubmitInfo::default().command_buffers(&buffers[..1]).signal_semaphores(&links),
        (vk::SubmitInfo::default().command_buffers(&buffers[1..]).wait_semaphores(&links))
            .wait_dst_stage_mask(&[Stage::ALL_COMMANDS]),
    ];
    for number in [12, 1212] {
        // SAFETY: the queue is locked, and every object outlives the wait.
        unsafe {
            assert!(api.get_fence_status(*done)?);
            api.reset_fences(&[*done])?;
            assert_eq!(api.wait_for_fences(&[*done], true, 1000), Err(vk::Result::TIMEOUT));
            api.queue_submit(*t.queue(), &submits, *done)?;
            api.wait_for_fences(&[*idle, *done], false, u64::MAX)?;
            api.wait_for_fences(&[*done], true, 0)?;
            assert_eq!(api.wait_for_fences(&[*idle, *done], true, 0), Err(vk::Result::TIMEOUT));
        }
        digits.are(number)?;
    }
    Ok(())
}

/// The work is submitted before the host signals the value that it waits for.
fn timeline_semaphores(t: &Case) -> Result<()> {
    let (api, digits, timeline) = (t.raw(), Digits::new(t)?, semaphore(t, vk::SemaphoreType::TIMELINE)?);
    let commands = t.record(|cmd| _ = digits.append(cmd, 4))?;
    let at = vk::SemaphoreSubmitInfo::default().semaphore(*timeline).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
    let (waits, signals, semaphores) = ([at.value(5)], [at.value(9)], [*timeline]);
    let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands.raw())];
    let submit = vk::SubmitInfo2::default().wait_semaphore_infos(&waits).signal_semaphore_infos(&signals);
    let signal = vk::SemaphoreSignalInfo::default().semaphore(*timeline);
    let finished = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&[9]);
    // SAFETY: the queue is locked, and every object outlives the last wait.
    let (early, value) = unsafe {
        api.queue_submit2(*t.queue(), &[submit.command_buffer_infos(&buffers)], vk::Fence::null())?;
        api.signal_semaphore(&signal.value(4))?;
        let early = api.wait_semaphores(&finished, 5_000_000);
        digits.values.write(&[3u32; GROUPS as usize * 64]);
        api.signal_semaphore(&signal.value(6))?;
        api.wait_semaphores(&finished, u64::MAX)?;
        api.device_wait_idle()?;
        (early, api.get_semaphore_counter_value(*timeline)?)
    };
    assert_eq!((early, value), (Err(vk::Result::TIMEOUT), 9));
    digits.are(34)
}

fn events(t: &Case) -> Result<()> {
    let (api, digits) = (t.raw(), Digits::new(t)?);
    // SAFETY: the new handle is ours.
    let event =
        || unsafe { anyhow::Ok(t.own(api.create_event(&Default::default(), None)?, ash::Device::destroy_event)) };
    let (from_host, between) = (event()?, event()?);
    // SAFETY: no command is using the event.
    let is_set = |event: &Owned<vk::Event>| unsafe { api.get_event_status(**event) };
    assert!(!is_set(&from_host)?);
    // SAFETY: as above.
    unsafe { api.set_event(*from_host) }?;
    let access = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
    let memory = [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)];
    t.run(|cmd| {
        raw!(cmd.cmd_wait_events(&[*from_host], Stage::HOST, Stage::COMPUTE_SHADER, &[], &[], &[]));
        digits.append(cmd, 5);
        raw!(cmd.cmd_set_event(*between, Stage::COMPUTE_SHADER));
        raw!(cmd.cmd_wait_events(&[*between], Stage::COMPUTE_SHADER, Stage::COMPUTE_SHADER, &memory, &[], &[]));
        digits.append(cmd, 6).barrier();
        raw!(cmd.cmd_reset_event(*from_host, Stage::COMPUTE_SHADER));
    })?;
    assert!(is_set(&between)? && !is_set(&from_host)?);
    digits.are(56)
}

fn submissions_from_several_threads(t: &Case) -> Result<()> {
    let work = || {
        let digits = Digits::new(t)?;
        (1..=8).try_for_each(|digit| t.run(|cmd| _ = digits.append(cmd, digit)))?;
        digits.are(12_345_678)
    };
    std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
    })
}
