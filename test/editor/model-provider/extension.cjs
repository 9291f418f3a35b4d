// It talks to the test through files in the home folder.
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');

const inHome = (name) => path.join(process.env.HOME, name);
const textOf = (parts) => parts.map((part) => part.value ?? '').join('');

exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => [
      {
        id: 'judge',
        name: 'Scripted model',
        family: 'scripted',
        version: '1',
        maxInputTokens: 100_000,
        maxOutputTokens: 4000,
        capabilities: {},
      },
    ],
    async provideLanguageModelChatResponse(_model, messages, _options, progress) {
      fs.writeFileSync(inHome('model-prompt.txt'), textOf(messages.flatMap(({ content }) => content)));
      progress.report(new vscode.LanguageModelTextPart(fs.readFileSync(inHome('model-answer.txt'), 'utf8')));
    },
    provideTokenCount: async () => 1,
  });
  for (const [tool, input] of Object.entries({ status: {}, secondOpinion: { question: 'Is the discount right?' } })) {
    vscode.commands.registerCommand(`scripted.${tool}`, async () => {
      const { content } = await vscode.lm.invokeTool(`harnessCockpit_${tool}`, {
        input,
        toolInvocationToken: undefined,
      });
      fs.writeFileSync(inHome(`${tool}.txt`), textOf(content));
    });
  }
};
