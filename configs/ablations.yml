# Every row of the papers' ablation tables, as switches on a config's model block. Rows of one
# config train for the same number of steps.

ddinn.cfg:
  steps: 1000
  rows:
    ddinn: {}
    # Table 4
    no_encoder: {encoder: none}
    gru: {encoder: gru}
    lstm: {encoder: lstm}
    # Table 5
    full_tree: {graph.attention_heads: 0}
    lca_0: {graph.attention_heads: 0, graph.lca: 0}
    lca_1: {graph.attention_heads: 0, graph.lca: 1}
    lca_2: {graph.attention_heads: 0, graph.lca: 2}
    lca_3: {graph.attention_heads: 0, graph.lca: 3}

att_blstm.cfg:
  steps: 500
  rows:
    att_blstm: {}
    # Table 3
    no_attention: {attention: none}
    cos_score: {attention: cos}
    tanh_score: {attention: tanh}
    # Table 5
    word: {attention: none, tag_width: 0, position_width: 0}
    word_att: {tag_width: 0, position_width: 0}
    word_att_pos: {position_width: 0}
    word_att_position: {tag_width: 0}
    # Table 6
    candidates_only: {basic_processing: false, following_rules: false, pruned_length: null}
    basic_processing: {following_rules: false, pruned_length: null}
    following_rules: {pruned_length: null}
    # Not in the paper: the attention weights as they are, summing to 1
    unscaled_attention: {rescale: false}
