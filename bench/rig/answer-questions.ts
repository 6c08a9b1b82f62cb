/** The other end of `startHelperProcess`. The process ends with its parent. */
export function answerQuestions<Question>(answer: (question: Question) => unknown): void {
  process.on('message', (question) => {
    void Promise.resolve(answer(question as Question)).then((reply) => process.send?.({ reply }));
  });
  process.on('disconnect', () => process.exit());
  process.send?.({ reply: 'ready' });
}
