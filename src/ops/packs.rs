//! Chooses packs of feeds for an owner who has no sources yet.

use anyhow::Result;

use crate::{
    clients::local_models::{Job, Models},
    config::{Config, Interest, LocalModels, Pack},
    run::Request,
    select::{embedder::Embedder, packs::fitting},
    text::language::say,
};

/// By words alone, so that nothing is downloaded before the first config is written.
pub async fn by_words(interests: &[Interest]) -> Result<Vec<&'static Pack>> {
    let models = Models::prepare(&LocalModels::default(), &[]).await;
    fitting(interests, &Embedder { models: &models, store: None })
}

/// Makes the request read the packs that fit its interests, and say so. If none does, it says that.
pub async fn stand_in_for_sources(request: &mut Request, config: &Config) -> Result<()> {
    let models = Models::prepare(&config.local_models, &[Job::Embedding]).await;
    let packs = fitting(&request.briefing.interests, &Embedder { models: &models, store: None })?;
    let language = request.briefing.language;
    let Some(first) = packs.first() else {
        request.notes.push(say!(language, "run.no_pack_feeds"));
        return Ok(());
    };
    request.sources = Pack::sources(&packs);
    let names: Vec<&str> = packs.iter().map(|pack| pack.id.as_str()).collect();
    let (names, count, first) = (names.join(", "), request.sources.len(), &first.id);
    request.notes = vec![say!(language, "run.no_source_configured", names, count, first)];
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Cause;

    #[tokio::test]
    async fn an_interest_without_sources_gets_its_packs_and_says_which() {
        let config =
            Config::parse_without_environment("[local_models]\nenabled = false", "a.toml".as_ref()).unwrap();
        for (interest, feed, note) in
            [("climate policy", "Carbon Brief", "read: climate"), ("knitting", "OpenAI", "No pack")]
        {
            let mut request = Request::as_configured(
                &config.briefings[0],
                &config,
                chrono::DateTime::UNIX_EPOCH,
                Cause::Asked,
            );
            request.briefing.interests = vec![interest.into()];
            stand_in_for_sources(&mut request, &config).await.unwrap();
            assert!(request.sources.iter().any(|source| source.name == feed), "{interest}");
            assert!(request.notes.last().unwrap().contains(note), "{:?}", request.notes);
        }
    }
}
