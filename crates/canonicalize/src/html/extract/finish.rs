//! The last changes to the article: absolute links, fewer wrappers, no classes.

use super::measure::Tree;
use crate::html::address::Address;
use crate::html::dom::{Dom, NodeId, Tag};
use crate::{Error, js};

pub fn finish(tree: &mut Tree, container: NodeId, page: &Address) -> Result<(), Error> {
    let base =
        base_href(tree).and_then(|href| Address::parse(href, Some(page))).unwrap_or_else(|| page.clone());
    // A `#fragment` is left alone only while no `<base>` points elsewhere.
    let keeps_fragments = base == *page;
    let mut resolved_bytes = 0;
    for element in tree.descendants(container).filter(|&node| tree[node].is_element()).collect::<Vec<_>>() {
        drop_classes(tree, element);
        // Readability also resolves the addresses of other media, which never reach the markdown.
        let name = match tree[element].tag {
            Tag::A => "href",
            Tag::Img => "src",
            _ => continue,
        };
        let Some(link) = tree.filled(element, name) else { continue };
        if name == "href" && link.starts_with("javascript:") {
            unwrap_link(tree, element);
        } else if !(keeps_fragments && link.starts_with('#')) {
            resolved_bytes += link.len() + base.as_str().len();
            tree.budget.check_room(resolved_bytes)?;
            if let Some(absolute) = Address::parse(link, Some(&base)) {
                let absolute = tree.store(absolute.as_str());
                tree.set_attribute(element, name, absolute);
            }
        }
    }
    drop_wrappers(tree, container);
    tree.check()
}

/// The first `<base href>` that is still in the document. One inside the article no longer is.
fn base_href(dom: &Dom) -> Option<&str> {
    dom.all_tagged(Tag::Base).find_map(|base| dom.attribute(base, "href"))
}

/// Readability keeps the class `page`. It never shows, but repeated formatting elements are told
/// apart by their attributes when the article is parsed again.
fn drop_classes(dom: &mut Dom, element: NodeId) {
    let Some(class) = dom.attribute(element, "class") else { return };
    match class.split(js::is_space).filter(|&name| name == "page").collect::<Vec<_>>().join(" ") {
        kept if kept.is_empty() => dom.remove_attributes(element, |name| name == b"class"),
        kept => {
            let kept = dom.store(&kept);
            dom.set_attribute(element, "class", kept);
        }
    }
}

fn unwrap_link(dom: &mut Dom, link: NodeId) {
    match dom[link].first_child {
        Some(only) if dom[only].is_text() && dom[only].next.is_none() => dom.replace(link, only),
        _ => {
            dom.rename(link, Tag::Span);
            dom.remove_attributes(link, |_| true);
        }
    }
}

/// Removes empty divs and sections, and those that only wrap another.
fn drop_wrappers(tree: &mut Tree, container: NodeId) {
    const WRAPPERS: [Tag; 2] = [Tag::Div, Tag::Section];
    let mut next = tree[container].first_child;
    while let Some(node) = next {
        next = tree.following(node, container);
        if !WRAPPERS.contains(&tree[node].html_tag()) {
            continue;
        }
        let id = tree.attribute(node, "id");
        if id.is_some_and(|id| id.starts_with("readability")) {
            continue;
        }
        let has_id = id.is_some();
        if tree.is_hollow(node) {
            next = tree.after(node, container);
            tree.detach(node);
        } else if let Some(child) = tree.sole_child(node, &WRAPPERS) {
            // The wrapper's attributes overwrite the child's. Only the id is read again, by the test above.
            if has_id {
                let id = tree.store("");
                tree.set_attribute(child, "id", id);
            }
            tree.replace(node, child);
            next = Some(child);
        }
    }
}
