"""Each front end turns a model file into a program that grrec-capture can record."""
