//! Changing indexes: orders that wait for their payment, their fulfilment, and deletion.

use wuzzy_api_types::Admitted;
use wuzzy_billing::{
    Lease,
    orders::{lock_lease, open_among},
};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError, balances,
    indexes::{
        Index, Visibility,
        manage::{self, NewIndex},
        orders::{self, Order, Target},
        site_orders,
    },
    work,
};

use super::{Detail, IndexError, IndexesConfig, report, site_terms, slug};

/// Keeps an order for a payment that is about to be settled, with its place under the cap.
pub async fn hold(conn: &mut Conn, lease: Lease, order: &Order) -> Result<(), IndexError> {
    conn.transaction(async |conn| {
        // An attempt that has lost its lease writes nothing, and will not be settled either.
        if lock_lease(conn, lease).await? {
            check_room(conn, order).await?;
            orders::hold(conn, lease.id, order).await?;
        }
        Ok(())
    })
    .await
}

/// Carries out the order of a payment. Call it in the transaction that records the settlement.
pub async fn fulfil(
    conn: &mut Conn,
    config: &IndexesConfig,
    payment_id: i64,
) -> Result<Admitted, StoreError> {
    let order = orders::take(conn, payment_id).await?;
    let admitted = admit(conn, config, &order).await?;
    wuzzy_store::admin::payments::record(conn, payment_id, &admitted.report.index.slug).await?;
    Ok(admitted)
}

/// Carries out an order that needs no payment.
pub async fn place(conn: &mut Conn, config: &IndexesConfig, order: &Order) -> Result<Admitted, IndexError> {
    conn.transaction(async |conn| {
        check_room(conn, order).await?;
        Ok(admit(conn, config, order).await?)
    })
    .await
}

/// Deletes an index and returns the balance that went with it, which only `may_forfeit` allows. It refuses while
/// a payment for the index could still settle and find nothing to add to.
pub async fn delete(conn: &mut Conn, index: &Index, may_forfeit: bool) -> Result<i32, IndexError> {
    if index.is_global {
        return Err(IndexError::Forbidden("the global index cannot be deleted"));
    }
    let number = index.number;
    conn.transaction(async move |conn| {
        manage::lock(conn, number).await?.ok_or(IndexError::NotFound)?;
        if !open_payments(conn, number).await?.is_empty() {
            return Err(IndexError::PaymentPending);
        }
        let balance = balances::lock(conn, number).await?;
        if balance > 0 && !may_forfeit {
            return Err(IndexError::HasBalance(balance));
        }
        manage::delete(conn, number).await?;
        Ok(balance)
    })
    .await
}

/// The payments for this index that may still settle.
async fn open_payments(conn: &mut Conn, index_number: i32) -> Result<Vec<i64>, StoreError> {
    let with_orders = orders::payments_for(conn, index_number).await?;
    open_among(conn, &with_orders).await
}

/// Locks the index, so that concurrent orders are counted one after another.
async fn check_room(conn: &mut Conn, order: &Order) -> Result<(), IndexError> {
    let Target::Existing(number) = order.target else { return Ok(()) };
    let index = manage::lock(conn, number).await?.ok_or(IndexError::NotFound)?;
    let new_site_pages = site_terms::check_against(conn, &index, order).await?;
    let Some(page_cap) = index.page_cap else { return Ok(()) };
    let open = open_payments(conn, number).await?;
    let requested = orders::size_with(conn, number, &open, &order.urls).await? + i64::from(new_site_pages);
    // Redirects can take an index past its cap, and it must still be possible to refresh it.
    if requested > page_cap.into() && requested > orders::size_with(conn, number, &open, &[]).await? {
        return Err(IndexError::OverCap { requested, page_cap });
    }
    Ok(())
}

async fn admit(conn: &mut Conn, config: &IndexesConfig, order: &Order) -> Result<Admitted, StoreError> {
    let index = match &order.target {
        Target::New(new) => create(conn, new).await?,
        Target::Existing(number) => {
            manage::lock(conn, *number).await?.ok_or(diesel::result::Error::NotFound)?
        }
    };
    let joined = orders::admit(conn, index.number, &order.urls, order.refresh).await?;
    if let Some(sites) = &order.sites {
        site_orders::apply(conn, index.number, sites, order.refresh).await?;
    }
    work::announce(conn).await?;
    Ok(Admitted {
        report: report(conn, config, &index, Detail::Everything, 0).await?,
        joined,
        enqueued: order.urls.len() - joined,
        created: matches!(order.target, Target::New(_)),
    })
}

async fn create(conn: &mut Conn, new: &NewIndex) -> Result<Index, StoreError> {
    // Another attempt is needed only when a concurrent order has just taken the slug.
    loop {
        let slug = match new.visibility {
            Visibility::Listed => manage::free_slug(conn, &slug::stem(&new.name)).await?,
            Visibility::Unlisted => slug::unguessable(&new.name),
        };
        if let Some(index) = manage::create(conn, &slug, new).await? {
            return Ok(index);
        }
    }
}
