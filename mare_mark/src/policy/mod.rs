//! Choosing among candidates, and the policies that carry the choice into a program.
