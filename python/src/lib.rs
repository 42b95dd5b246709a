//! The native part of the Python package. Tables cross as Arrow streams, and the rest as JSON.

mod cluster;
mod crossing;
mod model;
mod running;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::cluster::{Worker, checksum};
    #[pymodule_export]
    use super::model::{Model, needed_columns};
}
