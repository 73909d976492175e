title: "spacy_ddi"
description: >
  Reproduces DDINN and Att-BLSTM, and builds the pipeline that ships in the package.
  Set a variable with, for example, `spacy project run all . --vars.gpu 0`.

vars:
  gpu: -1
  # A folder that already holds the corpora. Empty means download them.
  data: ""
  # Files and folders of unlabelled text, for word vectors and distillation.
  text: "corpus/ddi/train.spacy"
  # Any spaCy pipeline with vectors. Name your own to use them instead.
  vectors: "training/vectors"
  # "quick" stops early on dev, "paper" is the papers' full schedule, and a number is so many steps.
  schedule: "quick"
  # The encoder of the transformer config.
  transformer: "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext"
  # The encoders of the bundle's teachers, and how many sentences they label.
  teachers: "intfloat/e5-small-v2 sentence-transformers/all-MiniLM-L12-v2"
  sentences: 30000
  # Rows of configs/ablations.yml. Empty means all.
  ablations: ""
  ddi_url: "https://raw.githubusercontent.com/isegura/DDICorpus/819b0fa538ed83ab2a8b4f5417bba3c03249b7f3/DDICorpus-2013.zip"
  ddi_md5: "bff87b74e2bef1c9869cffecf2378ac6"
  craft_url: "https://github.com/UCDenver-ccp/CRAFT/archive/2abe82b8bb8089448b84937d5f61d8c218011322.tar.gz"
  # These leave out "python": spaCy joins a line that starts with a variable to one that ends in one.
  step: "-m spacy_ddi.cli.steps"
  evaluate: "-m spacy_ddi evaluate corpus/ddi/test.spacy --gold-only"

directories: ["assets", "corpus", "training", "metrics", "packages"]

workflows:
  all: [check-device, fetch, convert, vectors, train-ddinn, evaluate-ddinn, package-ddinn]
  att-blstm: [check-device, fetch, convert, vectors, train-att-blstm, evaluate-att-blstm, package-att-blstm]
  transformer: [check-device, fetch, convert, train-transformer, evaluate-transformer, package-transformer]
  ablations: [check-device, fetch, convert, vectors, ablate]
  bundle: [check-device, fetch, convert, vectors, parser, statements, mention-finder, teachers, label, student, evaluate-bundle]

commands:
  - name: check-device
    help: "Stop at once if the GPU that was asked for is not there"
    script: ["python ${vars.step} device --gpu ${vars.gpu}"]
    no_skip: true

  - name: fetch
    help: "Download and verify DDI-2013"
    script: ["python ${vars.step} fetch ${vars.ddi_url} assets/DDICorpus-2013.zip --md5 ${vars.ddi_md5} --folder ${vars.data}"]
    outputs: ["assets/DDICorpus-2013.zip"]

  - name: convert
    help: "Convert it to DocBins, and split dev from train"
    script: ["python -m spacy_ddi convert assets/DDICorpus-2013.zip corpus/ddi"]
    deps: ["assets/DDICorpus-2013.zip"]
    outputs: ["corpus/ddi"]

  - name: vectors
    help: "Train word vectors"
    script:
      - "python ${vars.step} vectors training/vectors.txt --text ${vars.text}"
      - "python -m spacy init vectors en training/vectors.txt training/vectors"
    deps: ["corpus/ddi"]
    outputs: ["training/vectors"]

  - name: train-ddinn
    help: "Train configs/ddinn.cfg"
    script: ["python ${vars.step} train configs/ddinn.cfg training/ddinn --schedule ${vars.schedule} --gpu ${vars.gpu} --paths.vectors ${vars.vectors}"]
    deps: ["configs/ddinn.cfg", "corpus/ddi", "training/vectors"]
    outputs: ["training/ddinn/model-best"]

  - name: evaluate-ddinn
    help: "Score it on the test set, and draw its pictures"
    script: ["python ${vars.evaluate} --model training/ddinn/model-best -o metrics/ddinn --gpu-id ${vars.gpu}"]
    deps: ["training/ddinn/model-best", "corpus/ddi"]
    outputs: ["metrics/ddinn/scores.json"]

  - name: package-ddinn
    help: "Make it an installable wheel"
    script: ["python -m spacy package training/ddinn/model-best packages --name ddinn --version 1.0.0 --build wheel --force"]
    deps: ["training/ddinn/model-best"]
    outputs_no_cache: ["packages/en_ddinn-1.0.0"]

  - name: train-att-blstm
    help: "Train configs/att_blstm.cfg"
    script: ["python ${vars.step} train configs/att_blstm.cfg training/att_blstm --schedule ${vars.schedule} --gpu ${vars.gpu} --paths.vectors ${vars.vectors}"]
    deps: ["configs/att_blstm.cfg", "corpus/ddi", "training/vectors"]
    outputs: ["training/att_blstm/model-best"]

  - name: evaluate-att-blstm
    help: "Score it on the test set, and draw its pictures"
    script: ["python ${vars.evaluate} --model training/att_blstm/model-best -o metrics/att_blstm --gpu-id ${vars.gpu}"]
    deps: ["training/att_blstm/model-best", "corpus/ddi"]
    outputs: ["metrics/att_blstm/scores.json"]

  - name: package-att-blstm
    help: "Make it an installable wheel"
    script: ["python -m spacy package training/att_blstm/model-best packages --name att_blstm --version 1.0.0 --build wheel --force"]
    deps: ["training/att_blstm/model-best"]
    outputs_no_cache: ["packages/en_att_blstm-1.0.0"]

  - name: train-transformer
    help: "Train configs/ddinn_trf.cfg"
    script: ["python ${vars.step} train configs/ddinn_trf.cfg training/ddinn_trf --schedule ${vars.schedule} --gpu ${vars.gpu} --components.transformer.model.name ${vars.transformer}"]
    deps: ["configs/ddinn_trf.cfg", "corpus/ddi"]
    outputs: ["training/ddinn_trf/model-best"]

  - name: evaluate-transformer
    help: "Score it on the test set, and draw its pictures"
    script: ["python ${vars.evaluate} --model training/ddinn_trf/model-best -o metrics/ddinn_trf --gpu-id ${vars.gpu}"]
    deps: ["training/ddinn_trf/model-best", "corpus/ddi"]
    outputs: ["metrics/ddinn_trf/scores.json"]

  - name: package-transformer
    help: "Make it an installable wheel"
    script: ["python -m spacy package training/ddinn_trf/model-best packages --name ddinn_trf --version 1.0.0 --build wheel --force"]
    deps: ["training/ddinn_trf/model-best"]
    outputs_no_cache: ["packages/en_ddinn_trf-1.0.0"]

  - name: ablate
    help: "Train and score the ablations, skipping those that are finished"
    script: ["python ${vars.step} ablate configs/ablations.yml training/ablations --scores metrics/ablations --test corpus/ddi/test.spacy --schedule ${vars.schedule} --gpu ${vars.gpu} --paths.vectors ${vars.vectors} --names ${vars.ablations}"]
    no_skip: true

  - name: parser
    help: "Train the tagger and parser on CRAFT, into the package"
    script:
      - "python ${vars.step} fetch ${vars.craft_url} assets/craft-conllu.tar.gz --folder ${vars.data}"
      - "python ${vars.step} treebank assets/craft-conllu.tar.gz corpus/craft"
      - "python ${vars.step} train configs/parser.cfg training/parser --schedule ${vars.schedule} --gpu ${vars.gpu}"
      - "python ${vars.step} install training/parser/model-best"
    deps: ["configs/parser.cfg"]
    outputs: ["spacy_ddi/bundled/parser"]

  - name: statements
    help: "Draw the model-labelled sentences: more for the student, whose corpus is larger"
    script:
      - "python ${vars.step} statements assets/statements.txt corpus/statements.spacy --count 8"
      - "python ${vars.step} statements assets/statements.txt corpus/student_statements.spacy --count 30"
    deps: ["assets/statements.txt"]
    outputs: ["corpus/statements.spacy", "corpus/student_statements.spacy"]

  - name: mention-finder
    help: "Train the mention finder and list the drug identifiers, into the package"
    script:
      - "python ${vars.step} train configs/mention_finder.cfg training/mention_finder --schedule ${vars.schedule} --gpu ${vars.gpu} --paths.vectors ${vars.vectors}"
      - "python ${vars.step} install training/mention_finder/model-best"
      - "python ${vars.step} vocabulary assets/vocabulary_errata.txt"
    deps: ["configs/mention_finder.cfg", "corpus/ddi", "corpus/statements.spacy", "training/vectors", "assets/vocabulary_errata.txt"]
    outputs: ["spacy_ddi/bundled/mention_finder", "spacy_ddi/bundled/vocabulary.tsv.gz"]

  - name: teachers
    help: "Train a teacher of the classifier from each named encoder"
    script: ["python ${vars.step} teach configs/teacher.cfg training/teachers --schedule ${vars.schedule} --gpu ${vars.gpu} --names ${vars.teachers}"]
    deps: ["configs/teacher.cfg", "corpus/ddi", "corpus/statements.spacy"]
    outputs: ["training/teachers"]

  - name: label
    help: "Give unlabelled sentences the average prediction of the bundled classifier and the teachers"
    script: ["python ${vars.step} label corpus/ddi corpus/distilled.spacy --count ${vars.sentences} --gpu ${vars.gpu} --text ${vars.text} --teacher training/teachers --names ${vars.teachers}"]
    deps: ["training/teachers", "spacy_ddi/bundled/mention_finder"]
    outputs: ["corpus/distilled.spacy"]

  - name: student
    help: "Train the bundled classifier further, into the package"
    script:
      - "python ${vars.step} train configs/student.cfg training/student --schedule ${vars.schedule} --gpu ${vars.gpu}"
      - "python ${vars.step} install training/student/model-best --dev corpus/ddi/dev.spacy --text ${vars.text}"
    deps: ["configs/student.cfg", "corpus/distilled.spacy", "corpus/student_statements.spacy"]
    outputs: ["spacy_ddi/bundled/classifier"]

  - name: evaluate-bundle
    help: "Score the bundled pipeline on the test sets"
    script: ["python -m spacy_ddi evaluate assets/DDICorpus-2013.zip -o metrics/bundle"]
    deps: ["spacy_ddi/bundled/classifier", "spacy_ddi/bundled/mention_finder", "spacy_ddi/bundled/parser"]
    outputs: ["metrics/bundle/scores.json"]
