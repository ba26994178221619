//! Recovering the real address of images that a script would have loaded.

use super::measure::Tree;
use crate::html::address::Address;
use crate::html::dom::{Dom, NodeId, Tag};
use crate::html::parse;
use crate::{Error, js};

const EXTENSIONS: [&str; 4] = ["jpg", "jpeg", "png", "webp"];
/// Inline image data shorter than this is taken for a placeholder.
const PLACEHOLDER_BELOW: usize = 133;

/// What follows each image file extension in a value.
fn after_extensions(value: &str, same: fn(&str, &str) -> bool) -> impl Iterator<Item = (usize, &str)> {
    value.match_indices('.').filter_map(move |(dot, _)| {
        let rest = &value[dot + 1..];
        let extension =
            EXTENSIONS.iter().find(|it| rest.get(..it.len()).is_some_and(|start| same(start, it)))?;
        Some((dot, &rest[extension.len()..]))
    })
}

fn mentions_image(value: &str) -> bool {
    after_extensions(value, str::eq_ignore_ascii_case).next().is_some()
}

/// Drops images with no address, and swaps a placeholder for the `<noscript>` image after it.
pub fn unwrap_noscript(tree: &mut Tree) -> Result<(), Error> {
    for image in tree.find_all(|tag| tag == Tag::Img) {
        let has_address = |(name, value)| {
            matches!(name, "src" | "srcset" | "data-src" | "data-srcset") || mentions_image(value)
        };
        if !tree.pairs(image).any(has_address) {
            tree.detach(image);
        }
    }

    for noscript in tree.all_tagged(Tag::Noscript).collect::<Vec<_>>() {
        if sole_image(tree, noscript).is_some()
            && let Some(placeholder) = tree.previous_element(noscript)
            && let Some(old_image) = sole_image(tree, placeholder)
        {
            let (html, copy) = (tree.inner_html(noscript)?, tree.create_element(Tag::Div));
            parse::set_inner_html(tree, copy, &html)?;
            let (new_image, replacement) =
                (tree.tagged(copy, Tag::Img).next(), tree.child_elements(copy).next());
            if let Some(new_image) = new_image {
                inherit_addresses(tree, old_image, new_image)?;
            }
            if let Some(replacement) = replacement {
                tree.replace(placeholder, replacement);
            }
        }
        tree.check()?;
    }
    Ok(())
}

/// The image that an element is, or wraps with nothing else.
fn sole_image(tree: &mut Tree, mut element: NodeId) -> Option<NodeId> {
    while tree[element].html_tag() != Tag::Img {
        let measure = tree.measure(element);
        (measure.children == 1 && measure.text.is_blank()).then_some(())?;
        element = tree.child_elements(element).next()?;
        tree.budget.spend(1);
    }
    Some(element)
}

fn inherit_addresses(dom: &mut Dom, old: NodeId, new: NodeId) -> Result<(), Error> {
    for attribute in dom.attributes(old).to_vec() {
        let (name, value) = (&dom[attribute.name], &dom[attribute.value]);
        if !value.is_empty() && (matches!(name, "src" | "srcset") || mentions_image(value)) {
            let name = match dom.attribute(new, name) {
                Some(existing) if existing == value => continue,
                Some(_) => format!("data-old-{name}"),
                None => name.to_owned(),
            };
            dom.set_attribute(new, &name, attribute.value);
            dom.check()?;
        }
    }
    Ok(())
}

/// Gives an `<img>`, `<picture>` or `<figure>` the address that one of its other attributes holds.
pub fn load_lazy(tree: &mut Tree, element: NodeId) -> Result<(), Error> {
    let tag = tree[element].html_tag();
    if tag == Tag::Img {
        match tree.attribute(element, "src").and_then(inline_data) {
            Some(InlineData::Svg) => return Ok(()),
            Some(InlineData::Tiny)
                if tree.pairs(element).any(|(name, value)| name != "src" && mentions_image(value)) =>
            {
                tree.remove_attributes(element, |name| name == b"src");
            }
            _ => {}
        }
        let has_address = tree.attribute(element, "src").is_some()
            || tree.filled(element, "srcset").is_some_and(|it| it != "null");
        if has_address
            && !tree.attribute(element, "class").is_some_and(|it| it.to_ascii_lowercase().contains("lazy"))
        {
            return Ok(());
        }
    }
    for attribute in tree.attributes(element).to_vec() {
        if !matches!(&tree[attribute.name], "src" | "srcset" | "alt")
            && let Some(target) = address_kind(&tree[attribute.value])
        {
            if tag != Tag::Figure {
                tree.set_attribute(element, target, attribute.value);
            } else if tree.measure(element).images == 0 && !tree.measure(element).has_picture {
                let image = tree.create_element(Tag::Img);
                tree.set_attribute(image, target, attribute.value);
                tree.append(element, image);
            }
            tree.check()?;
        }
    }
    Ok(())
}

/// Whether a value looks like a `srcset` or a `src`.
fn address_kind(value: &str) -> Option<&'static str> {
    let has_size = |rest: &str| {
        rest.starts_with(js::is_space)
            && rest.trim_start_matches(js::is_space).starts_with(|c: char| c.is_ascii_digit())
    };
    let value = js::trim(value);
    if after_extensions(value, str::eq).any(|(_, rest)| has_size(rest)) {
        return Some("srcset");
    }
    (!value.contains(js::is_space) && after_extensions(value, str::eq).any(|(dot, _)| dot > 0))
        .then_some("src")
}

enum InlineData {
    Svg,
    Tiny,
}

fn inline_data(src: &str) -> Option<InlineData> {
    src.trim_start_matches(|c| c <= ' ').starts_with(['d', 'D']).then_some(())?;
    let url = Address::parse(src, None)?;
    let (header, data) = url.as_str().strip_prefix("data:")?.split_once(',')?;
    let (media_type, encoding) = header.split_once(';').map(|(left, right)| (left.trim(), right.trim()))?;
    (!media_type.is_empty() && !media_type.contains(' ') && encoding.eq_ignore_ascii_case("base64"))
        .then_some(())?;
    if media_type == "image/svg+xml" {
        Some(InlineData::Svg)
    } else {
        (data.len() < PLACEHOLDER_BELOW).then_some(InlineData::Tiny)
    }
}
