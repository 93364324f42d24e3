"""Readers for the layouts in which labelled videos come. Each gives a `Source` of listings."""
