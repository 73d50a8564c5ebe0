"""AMR files, with links in the notations of JAMR, ISI, IBM and LEAMR."""
