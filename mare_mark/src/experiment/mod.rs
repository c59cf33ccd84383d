//! Deciding which results are right, and reducing the inputs on which they are not.
