//! The document procedure's step for reStructuredText: section titles and code become markdown's, and the rest stays.

const BLANK: [char; 2] = [' ', '\t'];
const CODE_DIRECTIVES: [&str; 3] = [".. code::", ".. code-block::", ".. sourcecode::"];
/// An adornment this long fits any title, and makes a transition by itself.
const LONG_ADORNMENT: usize = 4;

/// `text` has line feeds only.
pub fn to_markdown(text: &str) -> String {
    let lines: Vec<&str> = text.split('\n').map(|line| line.trim_end_matches(BLANK)).collect();
    // Each style of title takes the next level where it first appears.
    let (mut written, mut styles, mut rest) = (Vec::<String>::new(), Vec::new(), &lines[..]);
    let mut may_be_title = true;
    while let Some(&line) = rest.first() {
        let found_title = title(rest).filter(|_| may_be_title);
        let taken = if let Some((words, style @ (_, has_overline))) = found_title {
            let level = styles.iter().position(|known| *known == style).unwrap_or(styles.len());
            styles.extend((level == styles.len()).then_some(style));
            written.push(format!("{} {words}", "#".repeat(level.min(5) + 1)));
            2 + usize::from(has_overline)
        } else if adornment(line).is_some() && line.len() >= LONG_ADORNMENT {
            written.push("***".to_owned());
            1
        } else {
            code(rest, &mut written).unwrap_or_else(|| {
                written.push(line.to_owned());
                1
            })
        };
        may_be_title = line.is_empty()
            || found_title.is_some()
            || line.starts_with(".. ")
            || indent(rest[taken - 1]) > 0;
        rest = &rest[taken..];
    }
    written.join("\n")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(BLANK).len()
}

/// The mark that a line repeats, if it holds nothing else.
fn adornment(line: &str) -> Option<u8> {
    let mark = line.bytes().next().filter(u8::is_ascii_punctuation)?;
    line.bytes().all(|byte| byte == mark).then_some(mark)
}

/// The title that `lines` start with, its mark, and whether it has an overline.
fn title<'a>(lines: &[&'a str]) -> Option<(&'a str, (u8, bool))> {
    let (words, under, has_overline) = match *lines {
        [over, words, under, ..] if over == under && adornment(over).is_some() => {
            (words.trim_start_matches(BLANK), under, true)
        }
        [words, under, ..] if indent(words) == 0 => (words, under, false),
        _ => return None,
    };
    let mark = adornment(under)?;
    let fits = under.len() >= words.chars().count().min(LONG_ADORNMENT);
    (fits && !words.is_empty() && adornment(words).is_none()).then_some((words, (mark, has_overline)))
}

/// If `lines` start with one that introduces code, writes both, and gives how many lines they took.
fn code(lines: &[&str], written: &mut Vec<String>) -> Option<usize> {
    let (margin, words) = lines[0].split_at(indent(lines[0]));
    let language = CODE_DIRECTIVES.into_iter().find_map(|directive| words.strip_prefix(directive));
    let introduction = match language {
        Some(_) => "",
        None => words.strip_suffix("::").filter(|_| !words.starts_with(".. "))?,
    };
    let options = lines[1..]
        .iter()
        .take_while(|line| language.is_some() && line[indent(line)..].starts_with(':'))
        .count();
    let start = 1 + options + lines[1 + options..].iter().take_while(|line| line.is_empty()).count();
    let depth = indent(lines.get(start)?);
    if depth <= margin.len() {
        return None;
    }
    let block = lines[start..].iter().take_while(|line| line.is_empty() || indent(line) >= depth);
    let body = block.map(|line| line.get(depth..).unwrap_or_default()).collect::<Vec<_>>().join("\n");
    let body = body.trim_end_matches('\n');
    let fence = "`".repeat(body.split(|it| it != '`').map(str::len).max().unwrap_or_default().max(2) + 1);

    let before = written.len();
    written.extend(
        (!introduction.is_empty()).then(|| format!("{margin}{}:", introduction.trim_end_matches(BLANK))),
    );
    written.extend(lines[1..1 + options].iter().map(|&option| option.to_owned()));
    written.extend((written.len() > before).then(String::new));
    written.push(format!(
        "{fence}{}\n{body}\n{fence}",
        language.unwrap_or_default().replace([' ', '\t', '`'], "")
    ));
    Some(start + body.split('\n').count())
}
