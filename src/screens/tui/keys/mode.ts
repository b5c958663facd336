import { kindOf } from '../../../state/model/run/question.ts';
import { hasDiff } from '../review.ts';
import type { Model } from '../state.ts';
import { layoutOf } from '../views/layout.ts';
import type { Mode } from './table.ts';

/** The input mode, which decides the key bindings that apply. */
export function modeOf(model: Model): Mode {
  const dialog = model.ui.dialogs.at(-1);
  switch (dialog?.kind) {
    case undefined:
      return model.ui.typing ? 'typing' : mainMode(model);
    case 'menu':
    case 'answer':
    case 'help':
    case 'evidence':
      return 'menu';
    case 'form':
      return 'form';
    case 'inbox': {
      const question = model.view.project.questions.find(({ id }) => id === dialog.id);
      if (!question) return 'question';
      return hasDiff(question) ? 'review' : kindOf(question);
    }
    default:
      return 'prompt';
  }
}

export function mainMode(model: Model): 'main' | 'history' {
  const { tab, tabs } = layoutOf(model);
  return tabs && tab === 'history' ? 'history' : 'main';
}
