"""UNBERT (Zhang et al. 2021): one BERT pass over the candidate and the history together."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.data.files import InputError
from helpers.neural.batches import Batch
from helpers.neural.layers import LOW
from helpers.neural.sizes import Architecture
from helpers.neural.vocabulary import Vocabulary
from helpers.training.model import Model

try:
    from transformers import AutoConfig, AutoTokenizer, BertConfig, BertModel
except ImportError as error:
    raise InputError("UNBERT needs transformers. Run: pip install transformers") from error


def with_bert(vocabulary: Vocabulary, name: str) -> Vocabulary:
    """The vocabulary with a pretrained BERT's word pieces in place of our words."""
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the BERT '{name}': {error}") from error
    if config.model_type != "bert" or tokenizer.token_to_id("[PAD]") != 0:
        raise InputError(
            f"'{name}' is no BERT with [PAD] first. Try google-bert/bert-base-uncased."
        )
    tokenizer.no_padding()
    pieces = [str(tokenizer.id_to_token(i)) for i in range(tokenizer.get_vocab_size())]
    bert = {"tokenizer": tokenizer.to_str(), "config": config.to_diff_dict(), "download": name}
    return replace(vocabulary, words=pieces, word_dim=config.hidden_size, bert=bert, start={})


class UNBERT(Model):
    """Its input is [CLS] candidate [SEP] clicks, newest first [SEP]. It has no article vectors."""

    sites = ("words",)

    def __init__(self, vocabulary: Vocabulary, s: Architecture) -> None:
        super().__init__()
        self.marks = [vocabulary.words.index(mark) for mark in ("[CLS]", "[SEP]")]
        self.clicks = min(s.bert_history, s.history)
        self.words: nn.Module = nn.Identity()
        if name := vocabulary.bert.pop("download", ""):  # a saved model brings its own weights
            self.bert = BertModel.from_pretrained(
                name, add_pooling_layer=False, dtype=torch.float32
            )
        elif vocabulary.bert:
            self.bert = BertModel(BertConfig(**vocabulary.bert["config"]), add_pooling_layer=False)
        else:
            self.bert = BertModel(_tiny(s), add_pooling_layer=False)
            self.bert.set_input_embeddings(vocabulary.table("words"))
            self.words = nn.Sequential(nn.Linear(vocabulary.word_dim, s.dim), nn.LayerNorm(s.dim))
            nn.init.normal_(self.bert.embeddings.token_type_embeddings.weight, std=0.5)
        config = self.bert.config
        self.length = min(s.bert_tokens, config.max_position_embeddings)
        self.article = nn.Embedding(2 + self.clicks, config.hidden_size)  # marks, candidate, clicks
        nn.init.normal_(self.article.weight, std=0.02 if vocabulary.bert else 0.3)
        self.articles = nn.TransformerEncoderLayer(
            config.hidden_size,
            config.num_attention_heads,
            2 * config.hidden_size,
            0,
            batch_first=True,
        )
        self.judge = nn.Linear(2 * config.hidden_size, 1)

    def sequences(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """[B * C, length] twice: the word ids, and which article each token belongs to."""
        titles = F.pad(batch.news.title.ids, (0, 0, 1, 0))  # row 0 for "no article"
        back = torch.arange(1, self.clicks + 1, device=titles.device)
        place = (batch.history >= 0).sum(1, keepdim=True) - back
        newest = batch.history.gather(1, place.clamp(min=0)).masked_fill(place < 0, -1)
        past = titles[newest + 1].flatten(1).repeat_interleave(batch.candidates.shape[1], 0)
        title = titles[batch.candidates.flatten() + 1]
        cls, sep = (torch.full_like(title[:, :1], mark) for mark in self.marks)
        ids = F.pad(torch.cat([cls, title, sep, past], 1), (0, self.length))
        owner = (back + 1).repeat_interleave(title.shape[1]).expand_as(past)
        owner = F.pad(
            torch.cat([0 * cls, torch.ones_like(title), 0 * sep, owner], 1), (0, self.length)
        )
        order = (ids == 0).byte().argsort(dim=1, stable=True)[:, : self.length - 1]  # closes gaps
        ids, owner = F.pad(ids.gather(1, order), (0, 1)), F.pad(owner.gather(1, order), (0, 1))
        return ids.scatter(1, (ids > 0).sum(1, keepdim=True), sep), owner * (ids > 0)

    def embed(self, batch: Batch, site: str) -> Tensor:
        ids, _ = self.sequences(batch)
        return self.bert.get_input_embeddings()(ids) * (ids > 0)[..., None]  # [B * C, length, d]

    def score(self, embedded: Tensor, batch: Batch, site: str) -> Tensor:
        ids, owner = self.sequences(batch)
        real, is_mark = ids > 0, (ids == self.marks[1]).long()
        words = self.bert(
            inputs_embeds=self.words(embedded) + self.article(owner),
            token_type_ids=(is_mark.cumsum(1) - is_mark).clamp(max=1),  # 1 after the first [SEP]
            attention_mask=(~real * LOW).to(embedded.dtype)[:, None, None, :],
        ).last_hidden_state  # [B * C, length, d]
        numbers = torch.arange(self.article.num_embeddings, device=ids.device)
        member = (owner[:, None] == numbers[:, None]) & real[:, None]  # [B * C, articles, length]
        pooled = (member / member.sum(-1, keepdim=True).clamp(min=1)).to(words.dtype) @ words
        articles = self.articles(pooled, src_key_padding_mask=~member.any(-1))
        signals = torch.cat([words[:, 0], articles[:, 0]], 1)  # word level and article level
        return self.judge(signals).view(batch.candidates.shape)


def _tiny(s: Architecture) -> BertConfig:
    return BertConfig(
        vocab_size=1,  # our own table of words replaces it
        hidden_size=s.dim,
        num_hidden_layers=2,
        num_attention_heads=s.heads,
        intermediate_size=2 * s.dim,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        max_position_embeddings=s.bert_tokens,
        initializer_range=s.dim**-0.5,  # BERT's 0.02 suits 768 dimensions
    )
