//! The API's operations. Each paid one validates, then charges, then checks access, and only then works, so that a
//! malformed request gets no quote and a stranger learns nothing of an index for free.

use wuzzy_api_types::{ContentsRequest, Deleted, SearchRequest, SearchResponse};
use wuzzy_billing::Goods;
use wuzzy_retrieval::ValidSearch;
use wuzzy_store::indexes::{Index, orders::Order};

use crate::{
    Call, Reply, ServiceError, Services,
    contents::{self, Wanted},
    gate::{Buyer, Gate, Offer, Sale, order_answer},
    indexes::{self, Commission, Detail, ReaderChange},
    own::MOST_OWN_SEARCHED,
};

impl Services {
    /// Searches one index or several.
    pub async fn search(&self, call: Call) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                gate.quote_if_probe(Offer::Search)?;
                let request: SearchRequest = gate.json()?;
                let search = ValidSearch::of(&request)?;
                let mut searched = Vec::new();
                for reference in request.references() {
                    searched.extend(self.halves(&self.db, reference, gate.audience()).await?);
                }
                let find = async |payer| {
                    searched.iter().try_for_each(|index| indexes::check_reader(index, payer))?;
                    let owner = self.owner(payer, gate.audience());
                    let mut own = self.own_indexes(request.include_own, &owner).await?;
                    own.retain(|index| searched.iter().all(|named| named.number != index.number));
                    let own_left_out = (own.len() > MOST_OWN_SEARCHED).then(|| own.len() - MOST_OWN_SEARCHED);
                    searched.extend(own.into_iter().take(MOST_OWN_SEARCHED));
                    Ok(SearchResponse { own_left_out, ..self.searcher.search(&searched, &search).await? })
                };
                let (buyer, found) = gate.charge_for(Offer::Search, find).await?;
                Ok(buyer.concerning(&searched).sell(&found))
            })
            .await
    }

    /// Reads pages of an index.
    pub async fn contents(&self, call: Call) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                gate.quote_if_probe(Offer::Contents)?;
                let (buyer, pages) = self.charge_for_pages(gate).await?;
                Ok(buyer.sell_quoting(&pages.response, pages.excerpts()))
            })
            .await
    }

    /// Lists the public indexes, and for a caller who signs in also the unlisted ones that it owns or may read.
    pub async fn catalog(&self, call: Call, offset: u32, sign_in: bool) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                let signs_in = sign_in || gate.has_credentials();
                let caller = if signs_in { gate.identify("List your Wuzzy indexes").await? } else { None };
                let caller = self.owner(caller, gate.audience());
                Ok(Sale::free(&indexes::catalog(&mut *self.db.conn().await?, &caller, offset).await?))
            })
            .await
    }

    /// Shows as much of an index's status as the caller may see.
    pub async fn index_status(
        &self,
        call: Call,
        reference: &str,
        offset: u32,
        sign_in: bool,
    ) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                let index = self.index(Some(reference)).await?;
                let detail = if sign_in || gate.has_credentials() || self.meter.is_none() {
                    Detail::of(&index, gate.identify("Read the status of a Wuzzy index").await?)
                } else {
                    Detail::anonymous(&index)
                };
                self.report(&index, detail, offset).await
            })
            .await
    }

    /// Sells a new index.
    pub async fn commission(&self, call: Call) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                gate.quote_if_probe(Offer::Commission { pages: 1 })?;
                let commission = Commission::of(gate.json()?, &self.config.indexes)?;
                indexes::refuse_removed(&self.db, None, &commission.urls, commission.sites.as_ref()).await?;
                let buyer = gate.charge(Offer::Commission { pages: commission.pages() }).await?;
                let buyer = buyer.privately(!commission.is_public());
                let order = commission.order(buyer.wallet())?;
                self.sell_order(buyer, &order).await
            })
            .await
    }

    /// Sells an index's owner more pages, a balance, or a new fetch of pages. An order that buys none is free.
    pub async fn append(&self, call: Call, reference: &str) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                gate.quote_if_probe(Offer::Append { pages: 1 })?;
                let index = self.index(Some(reference)).await?;
                let (request, config) = (gate.json()?, &self.config.indexes);
                let order =
                    indexes::append_order(&mut *self.db.conn().await?, request, config, &index).await?;
                indexes::refuse_removed(&self.db, Some(index.number), &order.urls, order.sites.as_ref())
                    .await?;
                let pages = order.pages();
                if pages == 0 {
                    indexes::check_owner(&index, gate.identify("Change the sites of a Wuzzy index").await?)?;
                    return self.place_order(&order).await;
                }
                let offer = if order.refresh { Offer::Refresh { pages } } else { Offer::Append { pages } };
                let buyer = gate.charge(offer).await?;
                indexes::check_owner(&index, buyer.wallet())?;
                self.sell_order(buyer.concerning(&[index]), &order).await
            })
            .await
    }

    /// Changes the readers of the caller's own index.
    pub async fn set_allowlist(&self, call: Call, reference: &str) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                let index = self.index(Some(reference)).await?;
                let change = ReaderChange::of(&gate.json()?, &index)?;
                indexes::check_owner(&index, gate.identify("Change who may read a Wuzzy index").await?)?;
                let index = change.apply(&mut *self.db.conn().await?, index.number).await?;
                self.report(&index, Detail::Everything, 0).await
            })
            .await
    }

    /// Deletes the caller's own index. One that has a balance stays, unless the caller agrees to `forfeit` that.
    pub async fn delete_index(
        &self,
        call: Call,
        reference: &str,
        forfeit: bool,
    ) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                let index = self.index(Some(reference)).await?;
                indexes::check_owner(&index, gate.identify("Delete a Wuzzy index").await?)?;
                // With the meter off a balance costs nothing.
                let may_forfeit = forfeit || self.meter.is_none();
                let forfeited = indexes::delete(&mut *self.db.conn().await?, &index, may_forfeit).await?;
                Ok(Sale::free(&Deleted { deleted: index.id.to_string(), forfeited }))
            })
            .await
    }

    /// The pages that a body of `/contents` names, and their buyer, who has yet to be sold anything.
    pub(crate) async fn charge_for_pages(
        &self,
        gate: &Gate<'_>,
    ) -> Result<(Buyer, contents::Pages), ServiceError> {
        let request: ContentsRequest = gate.json()?;
        let wanted = Wanted::of(&request)?;
        let halves = self.halves(&self.db, request.index.as_deref(), gate.audience()).await?;
        let buyer = gate.charge(Offer::Contents).await?;
        halves.iter().try_for_each(|index| indexes::check_reader(index, buyer.wallet()))?;
        let own = self.own_indexes(request.include_own, &self.owner(buyer.wallet(), gate.audience())).await?;
        // The primary, since a replica might still show a page that its site has withdrawn.
        let located = contents::locate(&mut *self.db.conn().await?, &halves, &own, &wanted).await?;
        gate.make_room(located.bytes).await?;
        let pages = located.read(&self.db).await?;
        Ok((buyer.concerning(&halves).concerning(&own), pages))
    }

    /// Binds the payment of a call that came to no operation, so that it can serve no other call.
    pub async fn bind_payment(&self, call: Call) {
        self.gate(call).run(async |_| Ok(Sale::free(&()))).await.ok();
    }

    pub(crate) fn gate(&self, call: Call) -> Gate<'_> {
        Gate::new(self.meter.as_ref(), self.answers.reservation(), call)
    }

    pub(crate) async fn index(&self, reference: Option<&str>) -> Result<Index, ServiceError> {
        Ok(indexes::resolve(&mut *self.db.conn().await?, reference).await?)
    }

    async fn sell_order(&self, buyer: Buyer, order: &Order) -> Result<Sale, ServiceError> {
        let Some(bill) = buyer.into_bill() else { return self.place_order(order).await };
        indexes::hold(&mut *self.db.conn().await?, bill.lease(), order).await?;
        Ok(Sale::Due(bill, Goods::Order))
    }

    async fn place_order(&self, order: &Order) -> Result<Sale, ServiceError> {
        let admitted = indexes::place(&mut *self.db.conn().await?, &self.config.indexes, order).await?;
        Ok(Sale::Free(order_answer(&admitted)))
    }

    async fn report(&self, index: &Index, detail: Detail, offset: u32) -> Result<Sale, ServiceError> {
        let mut conn = self.db.conn().await?;
        Ok(Sale::free(&indexes::report(&mut conn, &self.config.indexes, index, detail, offset).await?))
    }
}
