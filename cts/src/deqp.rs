//! Finds the user's `deqp-vk`, and points it at a driver.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

const WHERE_TO_GET_IT: &str = "Build the `deqp-vk` target of https://github.com/KhronosGroup/VK-GL-CTS, \
                               then name it with --deqp-vk or DEQP_VK, or put it on PATH";

pub struct Deqp {
    /// Links are resolved, since the CTS's data lies beside the real file.
    pub program: PathBuf,
    manifest: Option<PathBuf>,
    pub extra_arguments: Vec<String>,
}

impl Deqp {
    pub fn find(named: Option<PathBuf>) -> Result<Self> {
        let on_path = || env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join("deqp-vk")).find(|p| p.is_file());
        let program = named
            .or_else(|| env::var_os("DEQP_VK").map(PathBuf::from))
            .or_else(on_path)
            .with_context(|| format!("no deqp-vk was found. {WHERE_TO_GET_IT}"))?;
        ensure!(program.is_file(), "there is no deqp-vk at {}. {WHERE_TO_GET_IT}", program.display());
        Ok(Self { program: program.canonicalize()?, manifest: None, extra_arguments: Vec::new() })
    }

    /// Makes `icd`, a manifest or a shared library, the only driver. A library's manifest is written to `scratch`.
    pub fn use_driver(&mut self, icd: &Path, scratch: &Path) -> Result<()> {
        let icd = icd.canonicalize().with_context(|| format!("there is no driver at {}", icd.display()))?;
        self.manifest = Some(if icd.extension().is_some_and(|extension| extension == "json") {
            icd
        } else {
            let manifest = scratch.join("icd.json");
            let json = serde_json::json!({
                "file_format_version": "1.0.0",
                "ICD": { "library_path": icd.to_string_lossy(), "api_version": "1.4.0" },
            });
            fs::write(&manifest, json.to_string())?;
            manifest
        });
        Ok(())
    }

    /// A command that leaves its files (test log, shader cache) in `directory`.
    pub fn command(&self, directory: &Path) -> Command {
        let data = self.program.parent().unwrap_or(Path::new("/"));
        let mut command = Command::new(&self.program);
        command.current_dir(directory).stdin(Stdio::null()).arg(format!("--deqp-archive-dir={}", data.display()));
        if let Some(manifest) = &self.manifest {
            // Older loaders know only the second name.
            command.env("VK_DRIVER_FILES", manifest).env("VK_ICD_FILENAMES", manifest);
        }
        command.args(&self.extra_arguments);
        command
    }
}
