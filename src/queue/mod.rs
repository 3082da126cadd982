//! Commands, their execution, queries and synchronisation.
