//! What the operator has taken out of every index, and which private pages are in a public one.

diesel::table! {
    removals (place, is_exact) {
        place -> Text,
        is_exact -> Bool,
        host -> Text,
        url -> Text,
        removed_at -> Timestamptz,
    }
}

diesel::table! {
    publications (private_index, place) {
        private_index -> Int4,
        place -> Text,
        url -> Text,
        index_number -> Int4,
    }
}
