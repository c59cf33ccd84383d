//! Plots as data, and their drawing.
