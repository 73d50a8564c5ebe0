"""A DRS parser: an LSTM encoder-decoder on a frozen encoder, after Wang, Zhang and Bos (2023)."""
