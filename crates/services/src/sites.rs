//! `GET /indexes/{reference}/sites`: what an index covers, so that a buyer knows before paying.

use wuzzy_api_types::Sites;
use wuzzy_retrieval::coverage;

use crate::{
    Call, Reply, ServiceError, Services,
    gate::Sale,
    indexes::{self, Detail},
};

const MOST_SITES: usize = 1000;

impl Services {
    /// Lists an index's sites and versions, for nothing, to a caller who may see its URLs.
    pub async fn sites(&self, call: Call, reference: &str, offset: u32) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                let halves = self.halves(&self.db, Some(reference), gate.audience()).await?;
                let index = &halves[0];
                if Detail::anonymous(index) < Detail::Urls {
                    indexes::check_reader(index, gate.identify("List the sites of a Wuzzy index").await?)?;
                }
                let conn = &mut *self.reads.conn().await?;
                let numbers = Vec::from_iter(halves.iter().map(|half| half.number));
                let mut sites = coverage::sites(conn, &numbers, offset.into(), MOST_SITES as i64 + 1).await?;
                let has_more = sites.len() > MOST_SITES;
                sites.truncate(MOST_SITES);
                Ok(Sale::free(&Sites { index: index.slug.clone(), sites, has_more }))
            })
            .await
    }
}
