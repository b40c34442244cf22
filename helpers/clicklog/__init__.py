"""Click logs: cleaning, protocols, neighbours, the LSTM models, and retrieve and rank."""
