# The route without make, Windows included. From this folder:
#   conda env create -f environment.yml
#   conda activate newsrec-course
#   jupyter lab
name: newsrec-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14 # implicit has no build for 3.15
  - charset-normalizer>=3.4
  - gensim>=4.4
  - ipywidgets>=8.1
  - jupyterlab>=4.4
  - matplotlib-base>=3.10
  - nbval>=0.11
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=3.0
  - papermill>=2.7
  - pooch>=1.8
  - pyarrow>=21
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn>=0.13.2
  - tqdm>=4.66
  - transformers>=5.0
  - typer>=0.16
  # These come with the ones above, and are imported by name too.
  - beautifulsoup4>=4.12
  - ipython>=8.20
  - jupyter_client>=8.6
  - mistune>=3.0
  - nbclient>=0.10
  - nbconvert>=7.16
  - nbformat>=5.10
  - pygments>=2.18
  - pyzmq>=26
  - threadpoolctl>=3.5
  - tokenizers>=0.22
  - traitlets>=5.14
  - pip
  - pip:
      - --editable .[globo,test] # which brings torch and implicit
