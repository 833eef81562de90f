//! Which files make up the local models, where they live and how they get there.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result};

use crate::{
    clients::http::download::{Content, download},
    config::{LocalModels, home_dir},
    text::link,
};

pub struct ModelFiles {
    pub repository: &'static str,
    revision: &'static str,
    files: [ModelFile; 3],
}

struct ModelFile {
    name: &'static str,
    content: Content,
}

pub const EMBEDDING: ModelFiles = ModelFiles {
    repository: "ibm-granite/granite-embedding-97m-multilingual-r2",
    revision: "d0638e6c9b1f30388df3fd3187951b547c422883",
    files: [
        ModelFile {
            name: "config.json",
            content: Content {
                bytes: 1216,
                sha256: "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc",
            },
        },
        ModelFile {
            name: "tokenizer.json",
            content: Content {
                bytes: 25_301_672,
                sha256: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
            },
        },
        ModelFile {
            name: "model.safetensors",
            content: Content {
                bytes: 194_889_568,
                sha256: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
            },
        },
    ],
};

pub const ENTAILMENT: ModelFiles = ModelFiles {
    repository: "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    files: [
        ModelFile {
            name: "config.json",
            content: Content {
                bytes: 1093,
                sha256: "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b",
            },
        },
        ModelFile {
            name: "tokenizer.json",
            content: Content {
                bytes: 16_316_151,
                sha256: "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
            },
        },
        ModelFile {
            name: "model.safetensors",
            content: Content {
                bytes: 557_652_046,
                sha256: "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
            },
        },
    ],
};

/// Only `ask` uses it.
pub const RELEVANCE: ModelFiles = ModelFiles {
    repository: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision: "1427fd652930e4ba29e8149678df786c240d8825",
    files: [
        ModelFile {
            name: "config.json",
            content: Content {
                bytes: 891,
                sha256: "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
            },
        },
        ModelFile {
            name: "tokenizer.json",
            content: Content {
                bytes: 17_082_660,
                sha256: "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
            },
        },
        ModelFile {
            name: "model.safetensors",
            content: Content {
                bytes: 470_592_698,
                sha256: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
            },
        },
    ],
};

impl ModelFiles {
    pub fn folder(&self, settings: &LocalModels) -> Result<PathBuf> {
        if let Some(dir) = &settings.dir {
            return Ok(dir.join(self.repository.rsplit('/').next().unwrap_or_default()));
        }
        let home = variable("HF_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(home_dir("XDG_CACHE_HOME", ".cache")?.join("huggingface")));
        let hub = variable("HF_HUB_CACHE").map(PathBuf::from).or(home.map(|home| home.join("hub")));
        let hub = hub.context("there is no home folder for the models; set HF_HOME or [local_models] dir")?;
        Ok(hub.join(format!("models--{}/snapshots/{}", self.repository.replace('/', "--"), self.revision)))
    }

    pub fn is_ready(&self, folder: &Path) -> bool {
        self.files.iter().all(|file| is_sound(&folder.join(file.name), &file.content))
    }

    /// Returns the folder that holds the checked files.
    pub async fn ensure(&self, settings: &LocalModels) -> Result<PathBuf> {
        let folder = self.folder(settings)?;
        if self.is_ready(&folder) {
            return Ok(folder);
        }
        let endpoint = settings.endpoint.clone().or_else(|| variable("HF_ENDPOINT"));
        let endpoint = endpoint.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
        let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).with_context(|| {
            format!(
                "cannot create {}; set HF_HOME or [local_models] dir to a writable folder",
                folder.display()
            )
        })?;
        // Another process may be fetching the same files.
        lock.lock()?;
        for ModelFile { name, content } in &self.files {
            if is_sound(&folder.join(name), content) {
                continue;
            }
            tracing::info!(
                "Fetching {} {name} ({} MB, once)",
                self.repository,
                content.bytes.div_ceil(1_000_000)
            );
            let url = format!("{endpoint}/{}/resolve/{}/{name}", self.repository, self.revision);
            download(&url, &folder.join(name), content).await.map_err(|error| {
                anyhow::anyhow!(
                    "cannot fetch {name} of {} from {}: {error:#}. Run `briefd models fetch` \
                     once that can be reached, or set [local_models] endpoint or HF_ENDPOINT to a mirror",
                    self.repository,
                    link::without_secrets(endpoint)
                )
            })?;
        }
        Ok(folder)
    }
}

/// Hashes a file once, and again whenever its size or time changes.
fn is_sound(file: &Path, content: &Content) -> bool {
    let Ok(metadata) = fs::metadata(file) else { return false };
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let stamp = format!("{} {} {}", content.sha256, metadata.len(), modified.unwrap_or_default().as_nanos());
    let stamp_file = file.with_added_extension("checked");
    if fs::read_to_string(&stamp_file).is_ok_and(|stored| stored == stamp) {
        return true;
    }
    let sound = content.is_in(file).unwrap_or(false);
    if sound {
        // In a read-only folder the file is simply hashed each time.
        let _ = fs::write(stamp_file, stamp);
    }
    sound
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
