use actix_web::HttpRequest;
use url::Url;
use wuzzy_net::Progress;
use wuzzy_services::{MemoryBudget, Services, StartError};
use wuzzy_store::{Db, Readiness};

use crate::{ApiConfig, mcp};

/// For the large request bodies that are arriving or being served.
const UPLOAD_BYTES: usize = 64 << 20;

/// What the handlers share. They take it as `web::Data<Api>`.
pub struct Api {
    pub config: ApiConfig,
    pub services: Services,
    pub(crate) uploads: MemoryBudget,
    pub(crate) readiness: Readiness,
    pub(crate) mcp: mcp::Shared,
}

impl Api {
    /// Loads and checks all that the routes depend on.
    pub async fn start(
        config: ApiConfig,
        db: Db,
        replica: Option<Db>,
        progress: Progress<'_>,
    ) -> Result<Self, StartError> {
        let services = Services::start(config.services.clone(), db, replica, progress).await?;
        if services.meter.is_some() && config.public_url.is_none() && !config.address.is_loopback() {
            tracing::warn!("quotes and sign-ins will name the listening address; set WUZZY_PUBLIC_URL");
        }
        Ok(Self {
            mcp: mcp::Shared::new(&config),
            config,
            services,
            uploads: MemoryBudget::new(UPLOAD_BYTES),
            readiness: Readiness::default(),
        })
    }

    /// The URL that buyers see: `WUZZY_PUBLIC_URL`, or else the address that is listened on. Never
    /// the `Host` header, which the caller chooses.
    pub(crate) fn public_url(&self, request: &HttpRequest) -> Url {
        self.config.public_url.clone().unwrap_or_else(|| {
            let address = request.app_config().local_addr();
            // An IPv6 address may have a zone, which a URL cannot hold.
            let address = std::net::SocketAddr::new(address.ip(), address.port());
            format!("http://{address}").parse().expect("a socket address is a valid host")
        })
    }
}
