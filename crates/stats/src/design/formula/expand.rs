//! Multiplies a formula out into its terms, against the columns of a table.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Atom, Formula, HIGHEST_ORDER, Join, Tree};
use crate::design::{Expression, MOST_COEFFICIENTS};
use crate::error::{Code, Error, Result};
use crate::table::Table;

/// Products tried in all. Without a bound, crossing large sets that overlap would run for long.
const MOST_PRODUCTS: usize = 1_000_000;

/// Each term is a sorted list of atoms.
type Terms = IndexSet<Vec<usize>>;

/// A formula's terms. Its atoms number their columns by position in the table.
#[derive(Debug)]
pub struct Expansion {
    pub target: Atom,
    /// In order of first appearance.
    pub atoms: Vec<Atom>,
    /// Which atoms only `.` brought in.
    pub implied: Vec<bool>,
    /// In R's order: by the number of atoms, then as written.
    pub terms: Vec<Vec<usize>>,
    pub intercept: Option<bool>,
}

impl Expansion {
    /// A term for each atom.
    pub fn of_atoms(target: Atom, atoms: Vec<Atom>, implied: bool) -> Self {
        let terms = (0..atoms.len()).map(|atom| vec![atom]).collect();
        Self { target, implied: vec![implied; atoms.len()], terms, atoms, intercept: None }
    }
}

/// `in_dot` says which columns, by position, `.` may stand for.
pub fn expand(
    formula: &Formula,
    table: &Table,
    in_dot: impl Fn(usize) -> bool,
) -> Result<Expansion> {
    let target = formula.names.resolve(&formula.target, table)?;
    let taken = target.columns();
    let is_free = |position: &usize| in_dot(*position) && !taken.contains(position);
    let dot = (0..table.columns().len()).filter(is_free).collect();
    let expansion =
        Expansion { target, atoms: vec![], implied: vec![], terms: vec![], intercept: None };
    let mut expander =
        Expander { formula, table, dot, expansion, places: HashMap::new(), products: 0 };
    let mut terms: Vec<_> = expander.terms(&formula.terms, false)?.into_iter().collect();
    terms.sort_by_key(Vec::len);
    Ok(Expansion { terms, ..expander.expansion })
}

struct Expander<'a> {
    formula: &'a Formula<'a>,
    table: &'a Table,
    dot: Vec<usize>,
    expansion: Expansion,
    /// Each atom's place, by its debug form: atoms hold floats, which do not hash.
    places: HashMap<String, usize>,
    products: usize,
}

impl Expander<'_> {
    fn term_of(&mut self, atom: Atom, implied: bool) -> Vec<usize> {
        let Expansion { atoms, implied: all_implied, .. } = &mut self.expansion;
        let place = *self.places.entry(format!("{atom:?}")).or_insert_with(|| {
            atoms.push(atom);
            all_implied.push(true);
            atoms.len() - 1
        });
        all_implied[place] &= implied;
        vec![place]
    }

    /// `removing` is set under an odd number of minus signs.
    fn terms(&mut self, tree: &Tree, removing: bool) -> Result<Terms> {
        Ok(match tree {
            Tree::Atom(atom) => {
                let atom = self.formula.names.resolve(atom, self.table)?;
                Terms::from([self.term_of(atom, removing)])
            }
            Tree::Dot => {
                self.spend(self.dot.len())?;
                let atoms = self.dot.clone().into_iter().map(Expression::column).map(Atom::Value);
                atoms.map(|atom| self.term_of(atom, true)).collect()
            }
            Tree::Intercept(present) => {
                self.expansion.intercept = Some(*present != removing);
                Terms::new()
            }
            Tree::Power(base, order) => {
                let base = self.terms(base, removing)?;
                (1..*order).try_fold(base.clone(), |power, _| self.interact(&base, &power))?
            }
            Tree::Chain(links) => {
                let mut terms = Terms::new();
                for (join, link) in links {
                    let right = self.terms(link, removing != (*join == Join::Remove))?;
                    terms = self.join(terms, *join, right)?;
                    self.limit(&terms)?;
                }
                terms
            }
        })
    }

    fn join(&mut self, mut left: Terms, join: Join, right: Terms) -> Result<Terms> {
        match join {
            Join::Add => left.extend(right),
            Join::Remove => {
                self.spend(left.len() / 100)?;
                left.retain(|term| !right.contains(term));
            }
            Join::Interact => return self.interact(&left, &right),
            Join::Cross => {
                let products = self.interact(&left, &right)?;
                left.extend(right.into_iter().chain(products));
            }
            Join::Nest => {
                let everything = Terms::from([left.iter().flatten().copied().collect()]);
                left.extend(self.interact(&everything, &right)?);
            }
        }
        Ok(left)
    }

    fn interact(&mut self, left: &Terms, right: &Terms) -> Result<Terms> {
        self.spend(left.len() * right.len())?;
        let mut products = Terms::new();
        for first in left {
            for second in right {
                let mut term = [&first[..], second].concat();
                term.sort_unstable();
                term.dedup();
                if term.len() > HIGHEST_ORDER {
                    let detail = format!(
                        "The formula has an interaction of more than {HIGHEST_ORDER} factors."
                    );
                    return Err(Error::new(Code::TooManyTerms, detail));
                }
                products.insert(term);
            }
            self.limit(&products)?;
        }
        Ok(products)
    }

    fn spend(&mut self, products: usize) -> Result<()> {
        self.products += products;
        if self.products > MOST_PRODUCTS { Err(too_many_terms()) } else { Ok(()) }
    }

    /// A penalised fit can take every column of a wider table.
    fn limit(&self, terms: &Terms) -> Result<()> {
        let most = MOST_COEFFICIENTS.max(self.table.columns().len());
        if terms.len() > most { Err(too_many_terms()) } else { Ok(()) }
    }
}

fn too_many_terms() -> Error {
    let detail = format!(
        "The formula expands to more than the limit of {MOST_COEFFICIENTS} terms. Cross fewer \
         columns."
    );
    Error::new(Code::TooManyTerms, detail)
}
